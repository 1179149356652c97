import { SALES_TYPES } from './data.js';
import type { Harness } from './harness.js';
import { best, report, timed, typical } from './timing.js';

const TABLE = 'Charted sales';
const MARGIN_MS = 15;

const SUM = { attribute: 'Price', aggregate: 'sum' };

/** Each with the attributes that group, and the quantity that its filter's prompt is given. */
const VIEWS = [
  { name: 'A pivot of 200 rows by 5 columns', displayType: 'pivot', groups: ['Code', 'Qty'], above: 25 },
  { name: 'A bar chart of 30 categories', displayType: 'bar', groups: ['Qty'], above: 0 },
  { name: 'A pie that folds 200 categories', displayType: 'pie', groups: ['Code'], above: 0 },
  { name: 'A line of 730 days', displayType: 'line', groups: ['Day'], above: 0 },
];

/** A whole page, totals included, beside the bare `group by` on a plain table. */
export async function views(harness: Harness): Promise<void> {
  const { millrace, tries } = harness;
  await millrace.apply([
    {
      name: TABLE,
      attributes: Object.entries(SALES_TYPES).map(([name, type]) => ({ name, type })),
      filters: [{ name: 'From', all: [{ attribute: 'Qty', is: 'greaterThan', expression: '_prompt.Above' }] }],
      views: VIEWS.map(({ name, displayType, groups }) => ({
        ...{ name, displayType, backgroundFilter: 'From' },
        attributes: [...groups, SUM],
      })),
    },
  ]);
  await millrace.command('import', 'Sales.csv', '--table', TABLE);
  await millrace.withPortal(async (portal) => {
    await harness.settle();
    for (const { name, groups, above } of VIEWS) {
      const id = await millrace.value(`select id from millrace.view where name = '${name}'`);
      const open = (): Promise<string> => portal.fragment(`/views/${id}?p.Above=${above}`);
      const bare = `select ${groups.join()}, sum(price) from sales where qty > ${above} group by ${groups.join()}`;
      if (!(await open()).includes('class="pivot"')) throw new Error(`${name} was not drawn`);
      const baseline = await best(tries, () => timed(() => millrace.pool.query(bare)));
      // As after any write, the figures that the portal remembers no longer serve.
      const forgotten = async (): Promise<number> => {
        await millrace.pool.query('update millrace.stored_table set data_version = data_version + 1');
        return timed(open);
      };
      const target = { milliseconds: baseline + MARGIN_MS };
      report({ work: name, through: 'portal', milliseconds: await best(tries, forgotten), baseline, target });
      const again = await typical(open);
      report({ work: `${name}, again`, through: 'portal', milliseconds: again, target });
    }
  });
}
