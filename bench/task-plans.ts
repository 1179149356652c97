import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Harness } from './harness.js';
import { best, report, timed } from './timing.js';

const LINES_EACH = 10;

const COMMANDS = { 'A run alone': ['run', 'Planned'], 'The same run, in a task plan': ['task', 'Plan'] };

const CONSOLE_PAGES = {
  'The console': '/console',
  'The console, searched for what nothing has': '/console?what=absent',
  'The console, with errors': '/console?status=errors',
};

/** What a plan adds to the run that it does, and the console with a tenth as many entries as the input has records. */
export async function taskPlans(harness: Harness): Promise<void> {
  const { millrace, rows, tries } = harness;
  const attributes = [{ name: 'Paid', type: 'decimal', expression: 'in.Paid' }];
  const tables = [{ name: 'Planned', pipes: [{ name: 'in', from: 'Receipts' }], attributes }];
  const taskPlans = [{ name: 'Plan', tasks: [{ type: 'analysis', tables: ['Planned'] }] }];
  await writeFile(join(millrace.folder, 'plans.json'), JSON.stringify({ millrace: 1, tables, taskPlans }));
  await millrace.command('apply', 'plans.json');
  for (const [work, args] of Object.entries(COMMANDS))
    report({ work, through: 'command line', milliseconds: await harness.command(() => args) });

  await millrace.psql(
    `insert into millrace.activity (kind, title, request, status, actor_name, finished_at)
      select 'run', 'Filler ' || n, '{}', 'complete', 'cli', now() from generate_series(1, ${Math.ceil(rows / LINES_EACH)}) n`,
    `insert into millrace.log_entry (activity_id, level, message)
      select id, case when id % 1000 = 0 then 'error' else 'info' end, 'A line'
      from millrace.activity, generate_series(1, ${LINES_EACH}) where title like 'Filler %'`,
    'analyze millrace.activity, millrace.log_entry',
  );
  await millrace.withPortal(async (portal) => {
    for (const [work, path] of Object.entries(CONSOLE_PAGES))
      report({ work, through: 'portal', milliseconds: await best(tries, () => timed(() => portal.fragment(path))) });
  });
  await millrace.psql(`delete from millrace.activity where title like 'Filler %'`);
}
