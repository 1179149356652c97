import { attributes, type Computed } from './data.js';
import { EXPRESSION_CASES, type ExpressionCase } from './expression-cases.js';
import type { Harness } from './harness.js';
import { requireSameTotal } from './main-job.js';
import type { Portal } from './portal.js';
import { report, typical } from './timing.js';

const COLUMNS = ['Invoice', 'Account', 'Code', 'Note', 'Day', 'Qty', 'Price', 'NumberText', 'DateText'];

const LOOP: ExpressionCase = {
  name: 'A five-pass forEach',
  type: 'decimal',
  expression: 'do($owed = in.Price, forEach($year, 1..5, $owed = round($owed * 1.05, 2) + $year), $owed)',
  sql: 'compound(price)',
  target: 1.5,
};

const LOOP_BY_HAND = `
  create function compound(owed numeric) returns numeric language plpgsql immutable parallel safe as $$
  begin
    for year in 1..5 loop owed := round(owed * 1.05, 2) + year; end loop;
    return owed;
  end $$`;

/** Each expression as a table's one attribute, beside `create table as` with the same by hand and a record number. */
export async function expressions(harness: Harness): Promise<void> {
  const { millrace } = harness;
  const select = 'invoice, account, code, note, day, qty, price, price::text as numbertext, day::text as datetext';
  await millrace.psql(
    `create table texts as select row_number() over () as id, ${select} from sales`,
    'vacuum analyze texts',
    `\\copy (select ${select} from sales) to 'Texts.csv' csv header`,
    LOOP_BY_HAND,
  );
  const types: Record<string, string> = { Day: 'date', Qty: 'integer', Price: 'decimal' };
  const cases = [...EXPRESSION_CASES, LOOP];
  await millrace.apply([
    { name: 'Texts', attributes: COLUMNS.map((name) => ({ name, type: types[name] })) },
    ...cases.map(({ name, type, expression }) => ({
      name,
      pipes: [{ from: 'Texts' }],
      attributes: attributes(['Result', type, expression]),
    })),
  ]);
  await millrace.command('import', 'Texts.csv', '--table', 'Texts');
  await millrace.withPortal(async (portal) => {
    for (const { name, type, sql, target } of cases) {
      const baseline = await harness.plain(`select id, ${sql} as result from texts`);
      report({
        work: name,
        through: 'portal',
        milliseconds: await harness.run(portal, name),
        baseline,
        target: { ratio: target },
      });
      if (type === 'decimal' || type === 'integer') await requireSameTotal(harness, name);
    }
    await chains(harness, portal);
    await previews(harness, portal);
  });
}

/** On a short input, so that the time is that of compiling and planning. */
async function chains(harness: Harness, portal: Portal): Promise<void> {
  for (const length of [1, 100, 200, 400]) {
    const link = (before: number): Computed => [
      `A${before + 1}`,
      'decimal',
      `_out.A${before} + _out.A${before} * in.Tax`,
      2,
    ];
    const links = Array.from({ length }, (_, before) => link(before));
    const name = `A chain of ${length} \`_out\` references`;
    await harness.millrace.apply([
      { name, pipes: [{ from: 'Products' }], attributes: attributes(['A0', 'decimal', 'in.Tax'], ...links) },
    ]);
    report({
      work: name,
      through: 'portal',
      milliseconds: await harness.run(portal, name),
      note: 'The whole run, on 200 records',
    });
  }
}

async function previews({ millrace }: Harness, portal: Portal): Promise<void> {
  const [sale, receipt] = [
    { name: 'sale', from: 'Sales' },
    { name: 'receipt', from: 'Receipts' },
  ];
  const byInvoice = { group: ['Invoice'] };
  const tables = [
    { name: 'Preview in a Calculate', pipes: [sale], expression: 'sale.Qty * sale.Price' },
    {
      name: 'Preview with a large look-up',
      pipes: [sale, { ...receipt, type: 'lookup', index: { Invoice: 'sale.Invoice' } }],
      expression: 'sale.Price - receipt.Paid',
    },
    {
      name: 'Preview in a Merge',
      type: 'merge',
      pipes: [
        { ...sale, ...byInvoice },
        { ...receipt, ...byInvoice },
      ],
      expression: 'sum(sale.Price) - sum(receipt.Paid)',
    },
  ];
  await millrace.apply(
    tables.map(({ expression: _typed, ...table }) => ({ ...table, attributes: [{ name: 'First' }] })),
  );
  for (const { name, expression } of tables) {
    const form = { _table: String(await millrace.tableId(name)), _control: 'expression', type: 'decimal', expression };
    const preview = async (): Promise<void> => {
      const answer = await portal.post('/tabs/attribute/new/expression/preview', form);
      if (!answer.includes('sale.Price')) throw new Error(`There was no preview: ${answer}`);
    };
    report({ work: name, through: 'portal', milliseconds: await typical(preview, 20), target: { milliseconds: 150 } });
  }
}
