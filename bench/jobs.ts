import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount } from '../src/platform/wording.js';
import { declared, plainColumns, writeInputs } from './data.js';
import { Harness } from './harness.js';
import { Installation } from './installation.js';
import { JOBS, type Job } from './jobs-cases.js';
import { report, timed, typical } from './timing.js';

const through = 'command line';
const REPEATS = 20;
const [PAUSE_MS, IDLE_PAGES] = [50, 60];

/** Whole jobs of different shapes by command, each in a database of its own, beside a script of plain SQL. */
export async function jobs(harness: Harness): Promise<void> {
  for (const job of JOBS) await withJob(harness, job, (millrace) => compare(harness, millrace, job));
}

/** The first job again: with nothing changed, forced, and forced for the twentieth time. */
export async function repeats(harness: Harness): Promise<void> {
  const [job] = JOBS;
  await withJob(harness, job, async (millrace) => {
    await load(harness, millrace, job);
    const run = async (...options: string[]): Promise<number> => {
      await millrace.checkpoint();
      return (await timed(() => millrace.command('run', 'Outcome', ...options))) - harness.startUp;
    };
    const baseline = await run();
    const against = { through, baseline, note: 'Beside the first run' } as const;
    report({ work: 'Again, with nothing changed', ...against, milliseconds: await run(), target: { ratio: 0.1 } });
    for (let count = 2; count <= REPEATS; count++) {
      const milliseconds = await run('--force');
      if (count === 2 || count === REPEATS)
        report({ work: `Run ${count}, forced`, ...against, milliseconds, target: { ratio: 1.2 } });
    }
  });
}

/** The first job at ten times the size, and a page of its input while it runs in the portal. */
export async function scale(harness: Harness): Promise<void> {
  const [job] = JOBS;
  const measured: { milliseconds: number; megabytes: number }[] = [];
  for (const rows of [harness.rows, 10 * harness.rows]) {
    await withJob({ rows }, job, async (millrace) => {
      const loading = await load(harness, millrace, job);
      const running = (await timed(() => millrace.command('run', 'Outcome'))) - harness.startUp;
      measured.push({ milliseconds: loading + running, megabytes: millrace.mostMegabytes });
      await reportBusyPages(new Harness(millrace, rows, 1, harness.startUp));
    });
  }
  const [small, large] = measured;
  assert(small && large);
  report({
    work: 'Ten times the data',
    through,
    milliseconds: large.milliseconds,
    baseline: small.milliseconds,
    target: { ratio: 12 },
    note: `Beside the usual size. Node ${large.megabytes.toFixed(0)} MB against ${small.megabytes.toFixed(0)}`,
  });
}

async function reportBusyPages(harness: Harness): Promise<void> {
  const { millrace, rows } = harness;
  await millrace.withPortal(async (portal) => {
    await harness.settle();
    const path = `/tables/${await millrace.tableId('Sales')}`;
    await typical(() => portal.fragment(path));
    // A page after a pause takes longer, so the idle ones are asked for at the same pace.
    const pagesWhile = async (goesOn: (count: number) => Promise<boolean>): Promise<(share: number) => number> => {
      const times: number[] = [];
      while (await goesOn(times.length)) {
        times.push(await timed(() => portal.fragment(path)));
        await sleep(PAUSE_MS);
      }
      times.sort((a, b) => a - b);
      return (share) => times[Math.floor(times.length * share)] ?? NaN;
    };
    const baseline = (await pagesWhile((count) => Promise.resolve(count < IDLE_PAGES)))(0.5);
    await portal.post(`/tables/${await millrace.tableId('Outcome')}/run`, { force: 'true' });
    const going = 'select count(*) from millrace.activity where finished_at is null';
    const at = await pagesWhile(async () => (await millrace.value(going)) !== '0');
    report({
      work: `A page while ${formatCount(rows)} records are run`,
      through: 'portal',
      milliseconds: at(0.5),
      baseline,
      target: { ratio: 3 },
      note: `Beside an idle portal. Nine in ten within ${at(0.9).toFixed(0)} ms`,
    });
  });
}

async function withJob(
  { rows }: Pick<Harness, 'rows'>,
  job: Job,
  work: (millrace: Installation) => Promise<void>,
): Promise<void> {
  const millrace = await Installation.create();
  try {
    await writeInputs(millrace.folder, rows, job.files);
    await millrace.apply([...job.files.map(declared), ...job.tables]);
    await work(millrace);
  } finally {
    await millrace.remove();
  }
}

async function load({ startUp }: Harness, millrace: Installation, { files }: Job): Promise<number> {
  let total = 0;
  for (const { name } of files)
    total += (await timed(() => millrace.command('import', `${name}.csv`, '--table', name))) - startUp;
  return total;
}

/** The two take turns, so that a slow spell of the machine falls on both. */
async function compare(harness: Harness, millrace: Installation, job: Job): Promise<void> {
  const copies = job.files.flatMap((file) => [
    `create table ${file.name} (${plainColumns(file)})`,
    `\\copy ${file.name} from '${file.name}.csv' csv header`,
    `analyze ${file.name}`,
  ]);
  const plain = (statements: readonly string[]): Promise<number> =>
    timed(() => millrace.psql('set search_path = plain', ...statements));
  const least = { load: Infinity, run: Infinity, plainLoad: Infinity, plainRun: Infinity };
  const note = (key: keyof typeof least, time: number): number => (least[key] = Math.min(least[key], time));
  for (let done = 0; done < harness.tries; done++) {
    await millrace.psql('drop schema if exists plain cascade', 'create schema plain');
    await millrace.checkpoint();
    note('plainLoad', await plain(copies));
    note('plainRun', await plain(job.sql));
    await millrace.checkpoint();
    note('load', await load(harness, millrace, job));
    note('run', (await timed(() => millrace.command('run', 'Outcome'))) - harness.startUp);
  }
  const megabytes = millrace.mostMegabytes;
  const [{ Result }] = JSON.parse(await millrace.command('export', 'Outcome', '--format', 'json')) as [
    { Result: string },
  ];
  assert.equal(await millrace.value(`select result = ${Result} from plain.outcome`), 'true', `${job.name} differs`);
  const seconds = (...times: number[]): string =>
    times.map((time) => `${(time / 1000).toFixed(2)} s`).join(' against ');
  const [milliseconds, baseline] = [least.load + least.run, least.plainLoad + least.plainRun];
  report({
    work: job.name,
    through,
    milliseconds,
    baseline,
    target: { ratio: job === JOBS[0] ? 0.5 : 0.67 },
    note: `Load ${seconds(least.load, least.plainLoad)}; run ${seconds(least.run, least.plainRun)}; Node ${megabytes.toFixed(0)} MB`,
  });
}
