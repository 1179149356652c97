import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Harness } from './harness.js';
import type { Portal } from './portal.js';
import { best, report, timed } from './timing.js';

/** Rolls the large input back from a table with a primary key: as a new picture, and as an update of every record. */
export async function rollback({ millrace, tries }: Harness): Promise<void> {
  const receipts = await readFile(join(millrace.folder, 'Receipts.csv'), 'utf8');
  await writeFile(join(millrace.folder, 'Redated.csv'), receipts.replaceAll(',202', ',203'));
  const attributes = [
    { name: 'Invoice', type: 'string', primaryKey: true },
    { name: 'Paid', type: 'decimal' },
    { name: 'Day', type: 'date' },
  ];
  const cases = [
    { name: 'Replaced', work: 'Roll back, with a primary key', options: [] },
    { name: 'Superseded', work: 'Roll back what superseded every record', options: ['--key', 'Invoice'] },
  ];
  await millrace.apply(cases.map(({ name }) => ({ name, attributes })));
  for (const { name, options } of cases) {
    await millrace.command('import', 'Receipts.csv', '--table', name);
    await millrace.command('import', 'Redated.csv', '--table', name, ...options);
  }
  await millrace.withPortal(async (portal) => {
    for (const { name, work } of cases) {
      const table = `/tables/${await millrace.tableId(name)}`;
      const milliseconds = await best(tries, async () => {
        const taken = await confirm(portal, `${table}/rollback`);
        await confirm(portal, `${table}/restore`);
        return taken;
      });
      report({ work, through: 'portal', milliseconds, target: { milliseconds: 100 } });
    }
  });
}

async function confirm(portal: Portal, path: string): Promise<number> {
  const previewed = /name="previewed" value="(.+?)"/.exec(await portal.get(path))?.[1] ?? '';
  return timed(() => portal.post(path, { previewed }));
}
