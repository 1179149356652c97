import { randomInt } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { Command, InvalidArgumentError } from 'commander';
import { sql } from '../../src/platform/sql.js';
import { recoveries } from './check-work.js';
import { Site } from './site.js';
import { CHECKS, Soak, type Options } from './soak.js';

const FINDINGS_SHOWN = 10;

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

async function report(soak: Soak): Promise<boolean> {
  const { journal, client, site } = soak;
  const longest = (await recoveries(soak)).reduce((most, { milliseconds }) => Math.max(most, milliseconds), 0);
  const inParts = await site.database.rows(
    sql`select from millrace.segment where recordset_id is not null group by recordset_id having count(*) > 1`,
  );
  const counts = [
    ...[...journal.counts].sort(),
    ['scheduled times brought forward', journal.dueTimes],
    ['recordsets kept in parts', inParts.length],
    ['requests', client.requests],
    ['requests repeated', client.repeats],
    ...site.services.map(({ name, activities }) => [`activities by ${name}`, activities]),
    ['seconds for the slowest recovery', Math.ceil(longest / 1000)],
  ];
  for (const [what, count] of counts) console.log(`${String(count).padStart(7)}  ${what}`);
  let hasPassed = true;
  for (const [name, check] of Object.entries(CHECKS)) {
    const found = await check(soak);
    console.log(found.length === 0 ? `ok      ${name}` : `FAILED  ${name} (${found.length})`);
    for (const finding of found.slice(0, FINDINGS_SHOWN)) console.log(`          ${finding}`);
    hasPassed &&= found.length === 0;
  }
  return hasPassed;
}

const options = new Command('npm run soak --')
  .description('Put two portals and two workers under load, break them and their PostgreSQL, and check what is left.')
  .option('--seed <number>', 'for the work and the faults', wholeNumber, randomInt(1_000_000))
  .option('--faults <count>', 'how many', wholeNumber, 100)
  .option('--rows <count>', 'the records in a large file', wholeNumber, 20_000)
  .option('--pause <milliseconds>', 'the mean time between faults; more also lightens the load', wholeNumber, 2000)
  .parse()
  .opts<Options>();

const site = await Site.create();
console.log(`Seed ${options.seed}. The processes log to ${site.log}`);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => void site.stop().finally(() => process.exit(1)));
let hasPassed: boolean;
try {
  const soak = new Soak(site, options);
  await soak.run((number) => number % 10 === 0 && console.log(`${number} of ${options.faults} faults`));
  hasPassed = await report(soak);
} finally {
  await site.stop();
}
if (hasPassed) await rm(site.folder, { recursive: true, force: true });
else console.log(`The database and the log are kept in ${site.folder}`);
process.exitCode = hasPassed ? 0 : 1;
