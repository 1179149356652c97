import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { formatCount } from '../src/platform/wording.js';
import type { Harness } from './harness.js';
import type { Portal } from './portal.js';
import { report, timed, typical } from './timing.js';

const TABLE = 'Retyped sales';
const VIEW = 'v_retyped_sales';

function definition(qty: object, more: object = {}): object {
  const attributes = [
    ...['Invoice', 'Account', 'Code'].map((name) => ({ name })),
    { name: 'Day', type: 'date' },
    { name: 'Qty', ...qty },
    { name: 'Price', type: 'decimal' },
    { name: 'Note' },
  ];
  return { name: TABLE, attributes, ...more };
}

/** Changing the type of a large table's attribute, and reading the table through its Database View. */
export async function publishing(harness: Harness): Promise<void> {
  const { millrace } = harness;
  await millrace.apply([definition({})]);
  await millrace.command('import', 'Sales.csv', '--table', TABLE);
  await millrace.withPortal(async (portal) => {
    await harness.settle();
    await reportTypeChanges(harness, portal);
    await millrace.apply([definition({ type: 'integer' }, { databaseView: VIEW })]);
    await reportView(harness, '');
    await millrace.command('update', TABLE, '--where', 'UID=1', '--set', 'Note=corrected');
    await reportView(harness, ', with a corrected record');
  });
}

async function reportTypeChanges(harness: Harness, portal: Portal): Promise<void> {
  const { millrace } = harness;
  const path = `/tables/${await millrace.tableId(TABLE)}`;
  const page = (): Promise<string> => portal.fragment(path);
  const idle = await typical(page);
  await millrace.psql(
    'create table retyped as select row_number() over () as id, * from sales',
    'alter table retyped add primary key (id)',
  );
  const alter = (type: string): Promise<unknown> =>
    millrace.pool.query(`alter table retyped alter qty type ${type} using qty::${type}`);
  const baseline = await harness.measure(
    () => alter('bigint'),
    () => alter('text'),
  );
  const change = async (qty: object): Promise<void> => {
    await writeFile(join(millrace.folder, 'model.json'), JSON.stringify({ millrace: 1, tables: [definition(qty)] }));
    await millrace.command('apply', 'model.json', '--allow-data-loss');
  };
  const through = 'command line';
  const lossless = await harness.measure(
    () => change({ type: 'integer' }),
    () => change({}),
  );
  report({
    work: 'String to Integer',
    through,
    milliseconds: lossless - harness.startUp,
    baseline,
    note: 'Beside `ALTER TABLE`, which keeps readers out',
  });

  const times = await timesDuring(change({}), page);
  const note = `${formatCount(times.length)} pages; the slowest took ${Math.round(times.at(-1) ?? NaN)} ms`;
  const typicalPage = times[Math.floor(times.length / 2)] ?? NaN;
  report({
    work: 'A grid page during a change of type',
    through: 'portal',
    milliseconds: typicalPage,
    target: { milliseconds: idle * 3 },
    note,
  });

  // It can be timed only once: afterwards there is nothing left to lose.
  await millrace.checkpoint();
  const lossy = await timed(() => change({ type: 'integer', precision: 1 }));
  report({
    work: 'The same, keeping the old values that most records lose',
    through,
    milliseconds: lossy - harness.startUp,
    baseline,
  });
}

/** How long `work` takes each time that it is done while `busy` lasts, in order of time. */
async function timesDuring(busy: Promise<unknown>, work: () => Promise<unknown>): Promise<number[]> {
  const state = { ended: false };
  const ending = busy.finally(() => (state.ended = true));
  const times: number[] = [];
  while (!state.ended) times.push(await timed(work));
  await ending;
  return times.sort((a, b) => a - b);
}

async function reportView(harness: Harness, when: string): Promise<void> {
  const { pool } = harness.millrace;
  const queries = {
    'Totals by code': (from: string, price: string, code: string): string =>
      `select ${code}, sum(${price}) from ${from} group by 1`,
    'One code counted': (from: string, _price: string, code: string): string =>
      `select count(*) from ${from} where ${code} = 'P7'`,
  };
  for (const [name, query] of Object.entries(queries)) {
    const [viewed, plain] = [query(VIEW, '"Price"', '"Code"'), query('sales', 'price', 'code')];
    const { rows } = await pool.query(`(${viewed}) except (${plain})`);
    if (rows.length > 0) throw new Error(`${name}: the Database View and the plain table differ`);
    report({
      work: `${name} in the Database View${when}`,
      through: 'SQL',
      milliseconds: await harness.measure(() => pool.query(viewed)),
      baseline: await harness.measure(() => pool.query(plain)),
    });
  }
}
