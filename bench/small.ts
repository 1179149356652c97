import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Harness } from './harness.js';
import { ACCOUNT, type Installation } from './installation.js';
import { best, report, timed } from './timing.js';

const [TABLES, RECORDS] = [10, 100];
const LAST = `Small ${TABLES}`;
const TRIES = 7;
const WARM_UPS = 5;
const IDLE_MS = 5000;

/** What should feel instant: a command that does little, the server's start, and a run of ten small tables. */
export async function small(harness: Harness): Promise<void> {
  const { millrace } = harness;
  await makeChain(millrace);
  const command = (...args: string[]): Promise<number> => best(TRIES, () => timed(() => millrace.command(...args)));
  const startUp = await command('recordsets', 'Small 0');
  const through = 'command line';
  report({ work: 'A command that does little', through, milliseconds: startUp, target: { milliseconds: 700 } });
  await reportServer(harness);

  const run = { work: `A run of ${TABLES} tables of ${RECORDS} records`, target: { milliseconds: 300 } };
  report({ ...run, through, milliseconds: (await command('run', LAST, '--force')) - startUp });
  await millrace.withPortal(async (portal) => {
    const path = `/tables/${await millrace.tableId(LAST)}/run`;
    const token = (await millrace.command('user', 'token', ACCOUNT.email, '--name', 'Small')).trim();
    const throughApi = async (): Promise<void> => {
      const response = await fetch(`${portal.sessionCookie.url}/api/tables/${LAST}/runs?wait=60`, {
        method: 'POST',
        headers: { Authorization: `Bearer ${token}` },
        body: JSON.stringify({ force: true }),
      });
      const text = await response.text();
      if (response.status !== 200) throw new Error(`The run gave ${response.status}: ${text}`);
    };
    for (let done = 0; done < WARM_UPS; done++) await throughApi();
    report({ ...run, through: 'API', milliseconds: await harness.job(throughApi) });
    report({ ...run, through: 'portal', milliseconds: await harness.job(() => portal.post(path, { force: 'true' })) });
  });
  await requireEveryTableRan(millrace);
}

/** Each table waits for the one before, so none runs beside another. Every third looks up into the input. */
async function makeChain(millrace: Installation): Promise<void> {
  const lines = Array.from({ length: RECORDS }, (_, at) => `K${at},${at}.25`);
  await writeFile(join(millrace.folder, 'Small.csv'), ['Code,Amount', ...lines, ''].join('\n'));
  await millrace.command('import', 'Small.csv', '--table', 'Small 0');
  const lookUp = { name: 'first', from: 'Small 0', type: 'lookup', index: { Code: 'in.Code' } };
  const tables = Array.from({ length: TABLES }, (_, before) => {
    const looksUp = before % 3 === 2;
    return {
      name: `Small ${before + 1}`,
      pipes: [{ name: 'in', from: `Small ${before}` }, ...(looksUp ? [lookUp] : [])],
      attributes: [
        { name: 'Code', expression: 'in.Code' },
        { name: 'Amount', type: 'decimal', expression: `in.Amount + ${looksUp ? 'first.Amount' : 1}` },
      ],
    };
  });
  await millrace.apply(tables);
}

async function reportServer({ millrace, tries }: Harness): Promise<void> {
  const milliseconds = await best(tries, async () => {
    let ready = NaN;
    await millrace.withPortal((_portal, { readyAfter }) => Promise.resolve(void (ready = readyAfter)));
    return ready;
  });
  await millrace.withPortal(async (_portal, { pid }) => {
    await sleep(IDLE_MS);
    const kilobytes = /VmRSS:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8').catch(() => ''))?.[1];
    const note = kilobytes && `It idles in ${Math.round(Number(kilobytes) / 1024)} MB (aim: 200)`;
    report({ work: 'The server is ready', through: 'portal', milliseconds, target: { milliseconds: 2000 }, note });
  });
}

/** A run that skipped tables as up to date would flatter the figures. */
async function requireEveryTableRan(millrace: Installation): Promise<void> {
  const others = await millrace.value(`select count(*) from millrace.step
    where table_name like 'Small %' and (status, records) is distinct from ('complete', ${RECORDS})`);
  if (others !== '0') throw new Error(`${others} of the small tables were not built whole`);
}
