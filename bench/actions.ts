import { randomUUID } from 'node:crypto';
import { formatCount } from '../src/platform/wording.js';
import { SALES_TYPES } from './data.js';
import type { Harness } from './harness.js';
import { report, typical } from './timing.js';

const TABLE = 'Assigned sales';
const MANY = 100_000;

const ASSIGN = {
  name: 'Assign',
  inputForm: [{ name: 'Owner', mandatory: true }],
  contextParameters: [{ name: 'Total', expression: 'sum(_grid.Price)' }],
  validationExpression: 'if(_context.Total < 0, error("The total is negative."))',
  steps: [{ do: 'update', set: [{ attribute: 'Note', expression: '_prompt.Owner + " " + in.Code' }] }],
  resultMessage: 'Assigned ${_updated}.',
};

/** An action on a large audited table, beside an `UPDATE` of the same records, which keeps no history. */
export async function actions(harness: Harness): Promise<void> {
  const { millrace, rows } = harness;
  const many = Math.min(MANY, Math.floor(rows / 2));
  const first = { name: 'First', all: [{ attribute: 'UID', is: 'lessThanOrEqual', value: String(many) }] };
  const views = [
    { name: 'All', actions: ['Assign'] },
    { name: 'Some', backgroundFilter: 'First', actions: ['Assign'] },
  ];
  const attributes = Object.entries(SALES_TYPES).map(([name, type]) => ({
    name,
    type,
    primaryKey: name === 'Invoice',
  }));
  await millrace.apply([{ name: TABLE, attributes, filters: [first], actions: [ASSIGN], views }]);
  await millrace.command('import', 'Sales.csv', '--table', TABLE);
  await millrace.psql(
    'create table assigned as select row_number() over () as id, * from Sales',
    'alter table assigned add primary key (id)',
    'vacuum analyze assigned',
  );
  const tableId = await millrace.tableId(TABLE);
  const idOf = (type: string, name: string): Promise<string> =>
    millrace.value(`select id from millrace.${type} where table_id = ${tableId} and name = '${name}'`);
  const [actionId, all, some] = [await idOf('action', 'Assign'), await idOf('view', 'All'), await idOf('view', 'Some')];
  let owners = 0;
  const update = (where: string): Promise<unknown> =>
    millrace.pool.query(`update assigned set note = 'Owner ${++owners} ' || code where ${where}`);
  const [work, baseline] = [
    `An action on ${formatCount(many)} records`,
    await harness.measure(() => update(`id <= ${many}`)),
  ];

  await millrace.withPortal(async (portal) => {
    await harness.settle();
    const run = async (count: number, fields: Record<string, string>): Promise<void> => {
      const owner = { [`input-${Buffer.from('Owner').toString('hex')}`]: `Owner ${++owners}` };
      const answer = await portal.post(`/actions/${actionId}/run`, { ...fields, ...owner, key: randomUUID() });
      if (!answer.includes(`Assigned ${count}.`)) throw new Error(`The action did not update ${count} records`);
    };
    let last = rows;
    report({
      work: 'An action on one record',
      through: 'portal',
      milliseconds: await typical(() => run(1, { screen: `/views/${all}`, selected: String(last--) })),
      baseline: await typical(() => update(`id = ${last--}`)),
    });
    const milliseconds = await harness.measure(() => run(many, { screen: `/views/${some}`, all: 'true' }));
    report({ work, through: 'portal', milliseconds, baseline });
  });
  const command = (): string[] => [
    'action',
    TABLE,
    'Assign',
    '--view',
    'Some',
    '--all',
    '--input',
    `Owner=Owner ${++owners}`,
  ];
  report({ work, through: 'command line', milliseconds: await harness.command(command), baseline });
}
