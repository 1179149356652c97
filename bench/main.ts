import { cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { formatCount } from '../src/platform/wording.js';
import { access } from './access.js';
import { actions } from './actions.js';
import { api } from './api.js';
import { changes } from './changes.js';
import { collectors } from './collectors.js';
import { compare } from './compare.js';
import { PLAIN_COLUMNS, writeInputs } from './data.js';
import { diagram } from './diagram.js';
import { exporters } from './exporters.js';
import { expressions } from './expressions.js';
import { files } from './files.js';
import { fileTables } from './file-tables.js';
import { grid } from './grid.js';
import { Harness } from './harness.js';
import { Installation } from './installation.js';
import { jobs, repeats, scale } from './jobs.js';
import { largeModel } from './large-model.js';
import { mainJob } from './main-job.js';
import { publishing } from './publishing.js';
import { rollback } from './rollback.js';
import { scenarios } from './scenarios.js';
import { small } from './small.js';
import { taskPlans } from './task-plans.js';
import { best, HEADING, report, timed } from './timing.js';
import { trace } from './trace.js';
import { views } from './views.js';

const SUITES: Record<string, (harness: Harness) => Promise<void>> = {
  small,
  jobs,
  repeats,
  scale,
  steps: mainJob,
  expressions,
  model: largeModel,
  diagram,
  grid,
  changes,
  api,
  actions,
  rollback,
  compare,
  trace,
  publishing,
  files,
  uploads: fileTables,
  scenarios,
  collectors,
  views,
  exporters,
  plans: taskPlans,
  access,
};

const program = new Command('npm run bench --')
  .description('Times Millrace beside plain SQL, on a throwaway private database.')
  .addArgument(new Argument('[suites...]', 'all, unless named').choices(Object.keys(SUITES)))
  .option('--rows <count>', 'records in the large input', Number, 1_000_000)
  .option('--tries <count>', 'how often each long piece of work is timed', Number, 3)
  .parse();
const { rows, tries } = program.opts<{ rows: number; tries: number }>();

const millrace = await Installation.create();
try {
  await writeInputs(millrace.folder, rows);
  for (const [name, columns] of Object.entries(PLAIN_COLUMNS)) {
    await millrace.command('import', `${name}.csv`, '--table', name);
    await millrace.psql(
      `create table ${name} (${columns})`,
      `\\copy ${name} from '${name}.csv' csv header`,
      `vacuum analyze ${name}`,
    );
  }
  const version = await millrace.value('show server_version');
  console.log(
    `${formatCount(rows)} records; ${cpus().length} cores; PostgreSQL ${version}; Node ${process.versions.node}\n\n${HEADING}`,
  );
  const startUp = await best(5, () => timed(() => millrace.command('recordsets', 'Products')));
  report({ work: 'Start-up', through: 'command line', milliseconds: startUp, note: 'Taken off the other commands' });
  const harness = new Harness(millrace, rows, tries, startUp);
  for (const [name, suite] of Object.entries(SUITES)) {
    if (program.args.length === 0 || program.args.includes(name)) await suite(harness);
  }
} finally {
  await millrace.remove();
}
