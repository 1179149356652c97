import assert from 'node:assert/strict';
import { attributes } from './data.js';
import type { Harness } from './harness.js';
import { report, timed, typical } from './timing.js';

const SAMPLES = 30;
/** A prime, so that its multiples are spread over the records. */
const STRIDE = 104_729;

const sales = { name: 'in', from: 'Sales' };

const STEPS = [
  {
    work: 'a record with a look-up',
    table: {
      name: 'Traced prices',
      pipes: [sales, { name: 'receipt', from: 'Receipts', type: 'lookup', index: { Invoice: 'in.Invoice' } }],
      attributes: attributes(
        ['Account', 'string', 'in.Account'],
        ['Result', 'decimal', 'in.Price - sum(receipt.Paid)'],
      ),
    },
  },
  {
    work: 'a Merge',
    table: {
      name: 'Traced matches',
      type: 'merge',
      pipes: [
        { ...sales, group: ['Invoice'] },
        { name: 'receipt', from: 'Receipts', group: ['Invoice'] },
      ],
      attributes: attributes(['Result', 'decimal', 'sum(in.Price) - sum(receipt.Paid)']),
    },
  },
  {
    work: 'a total',
    table: {
      name: 'Traced totals',
      type: 'aggregate',
      pipes: [{ name: 'in', from: 'Traced prices', group: ['Account'] }],
      attributes: attributes(['Account', 'string', '_key[1]'], ['Result', 'decimal', 'sum(in.Result)']),
    },
  },
  {
    work: 'a running balance',
    table: {
      name: 'Traced balances',
      type: 'calculateBySet',
      pipes: [{ ...sales, group: ['Account'], sort: ['Day'] }],
      attributes: [{ name: 'Result', type: 'decimal', expression: '_cache.Result + _current.Price', cached: true }],
    },
  },
];

/** One step of a trace through each kind of large table: the first, which builds its indexes, and those after it. */
export async function trace(harness: Harness): Promise<void> {
  const { millrace } = harness;
  await millrace.apply(STEPS.map(({ table }) => table));
  for (const { table } of STEPS) await millrace.command('run', table.name);
  await millrace.withPortal(async (portal) => {
    await harness.settle();
    for (const { work, table } of STEPS) {
      const tableId = await millrace.tableId(table.name);
      const attribute = await millrace.value(
        `select id from millrace.attribute where table_id = ${tableId} and name = 'Result'`,
      );
      const page = await portal.fragment(`/tables/${tableId}`);
      const versions = [...page.matchAll(/data-seen="(\d+)/g)].map(([, version]) => version);
      let taken = 0;
      const step = async (): Promise<void> => {
        const version = versions[(++taken * STRIDE) % versions.length];
        const html = await portal.fragment(`/tables/${tableId}/trace/${version}?attribute=${attribute}`);
        assert(html.includes('trace-records') && !html.includes('certain'), `The trace of ${work} lacks inputs`);
      };
      report({
        work: `The first step through ${work}, with its indexes`,
        through: 'portal',
        milliseconds: await timed(step),
      });
      const milliseconds = await typical(step, SAMPLES);
      report({ work: `A step through ${work}`, through: 'portal', milliseconds, target: { milliseconds: 100 } });
    }
  });
  const whole = (): string[] => ['trace', 'Traced totals', '--where', 'UID=1', '--json'];
  report({
    work: "A total's whole trace, to its lines",
    through: 'command line',
    milliseconds: await harness.command(whole),
  });
}
