import { describe, expect, test } from 'vitest';
import { refusal, testEngine } from '../support/engine.js';

const { pool, context, modelFiles, table, apply, edit, editAttribute, load, run, values, rollback, strays } =
  await testEngine();

const applyText = (text, options) => modelFiles.apply(context, text, 'model.yaml', options);
const dump = () => modelFiles.dump(context);
const expressions = async (name) => (await table(name)).attributes.map(({ expression }) => expression);

async function auditOf(work) {
  const last = (await pool.query('select coalesce(max(id), 0) as id from millrace.audit_entry')).rows[0].id;
  await work();
  const since = 'select kind, actor_name, summary, changes from millrace.audit_entry where id > $1 order by id';
  return (await pool.query(since, [last])).rows;
}

describe('renaming', () => {
  test('rewrites every expression that uses the name, and keeps its layout and its result', async () => {
    await load('Sales', 'Qty,Price\n2,5\n');
    const filter = { all: [{ attribute: 'Qty', is: 'lessThan', expression: 'in.Qty + 1' }] };
    await apply({
      name: 'Priced',
      outputFilter: '_out.Net > in.qty',
      pipes: [{ from: 'Sales' }, { name: 'same', from: 'Sales', type: 'lookup', index: { Qty: 'in.Qty' }, filter }],
      attributes: [
        { name: 'Net', type: 'integer', expression: 'in.Qty  *  same.Price // Qty, as sold' },
        { name: 'Label', expression: '"in.Qty " + _out.Net' },
      ],
    });
    await editAttribute('Sales', 'Qty', { name: 'Unit Count' });
    await editAttribute('Priced', 'Net', { name: 'Total' });
    await edit('Priced', (old) => ({ ...old, pipes: [{ ...old.pipes[0], name: 'sale' }, old.pipes[1]] }));
    expect(await expressions('Priced')).toEqual([
      'sale."Unit Count"  *  same.Price // Qty, as sold',
      '"in.Qty " + _out.Total',
    ]);
    await run('Priced');
    expect(await values('Priced', 'Label')).toEqual(['in.Qty 10']);
  });

  test('in a file keeps the data, reaches tables outside it, and can be applied again', async () => {
    await load('Old', 'A\n7\n');
    await apply({ name: 'Outside', pipes: [{ from: 'Old' }], attributes: [{ name: 'X', expression: 'in.A' }] });
    const renamed = { name: 'New', renamedFrom: 'Old', attributes: [{ name: 'B', renamedFrom: 'A', type: 'integer' }] };
    await apply(renamed);
    expect([await values('New', 'B'), await expressions('Outside')]).toEqual([['7'], ['in.B']]);
    expect(await apply(renamed)).toEqual([]);
  });

  test.each([
    ['frees a name for a new attribute', [['A'], ['B'], ['C', 'A']], [null, 'b', 'a']],
    [
      'passes names along',
      [
        ['B', 'A'],
        ['C', 'B'],
      ],
      ['a', 'b'],
    ],
  ])('in a file %s, once however often it is applied', async (name, names, wanted) => {
    await load(name, 'A,B\na,b\n');
    const file = { name, attributes: names.map(([name, renamedFrom]) => ({ name, renamedFrom })) };
    await apply(file);
    expect(await apply(file)).toEqual([]);
    expect((await Promise.all(names.map(([each]) => values(name, each)))).flat()).toEqual(wanted);
  });

  test('is refused where it would take a pipe out of a total, or repeat a name', async () => {
    for (const name of ['North', 'South']) await load(name, 'Amount,Note\n1,a\n');
    const attributes = [{ name: 'Total', type: 'integer', expression: 'sum(_this.Amount)' }];
    await apply({ name: 'Both', type: 'merge', pipes: [{ from: 'North' }, { from: 'South' }], attributes });
    expect(await refusal(editAttribute('North', 'Amount', { name: 'Sum' }))).toContain('Both, attribute Total');
    expect(await refusal(editAttribute('North', 'Note', { name: 'AMOUNT' }))).toContain('already named');
    expect(await refusal(edit('North', (old) => ({ ...old, name: 'south' })))).toContain('already named');
  });
});

describe('a model file', () => {
  test.each([
    ['tables: []', /line 1: .*"millrace: 1"/],
    ['millrace: 1\ntables:\n  - name: [', /not valid YAML[^]*line 3/],
    ['millrace: 1\n---\ntables: []', /line 2: .*second document/],
    ['millrace: 1\ntables:\n  - name: T\n    renamedFrom: [S]', /line 4: T: "renamedFrom" must be a name/],
    ['millrace: 1\ntabels: []', /line 2: "tabels" is not a known key.*tables/],
    ['millrace: 1\ntables:\n  - name: T\n    atributes: []', /line 4: T: "atributes"/],
    ['millrace: 1\ntables:\n  - name: T\n    attributes:\n      - { name: A, type: money }', /line 5: T, attribute A/],
    ['millrace: 1\ntables:\n  - name: T\n    pipes:\n      - from: Nowhere', /line 5: .*Nowhere/],
    ['millrace: 1\ntables:\n  - name: T\n  - name: t', /line 4: .*already named/],
  ])('%j is refused with its line', async (text, message) => {
    expect(await refusal(applyText(text))).toMatch(message);
  });

  test('changes nothing if a later table is refused, if it breaks another, or as a dry run', async () => {
    await load('Full', 'A,B\nword,\n');
    await apply({ name: 'User', pipes: [{ from: 'Full' }], attributes: [{ name: 'X', expression: 'in.B' }] });
    const before = await dump();
    const lossy = { name: 'Full', attributes: [{ name: 'A', type: 'integer' }, { name: 'B' }] };
    expect(await refusal(apply({ name: 'First', attributes: [{ name: 'A' }] }, lossy))).toContain('"word"');
    expect(await refusal(apply({ name: 'Full', attributes: [{ name: 'A' }] }))).toContain('User, attribute X');
    const tried = () => applyText('millrace: 1\ntables: [{ name: Tried }]', { dryRun: true });
    expect(await auditOf(async () => expect(await tried()).toHaveLength(1))).toEqual([]);
    expect([await dump(), await strays()]).toEqual([before, []]);
  });

  test('that was dumped makes the same model elsewhere, with its literals as they were typed', async () => {
    await applyText(`
      millrace: 1
      tables:
        - { name: '0042', attributes: [{ name: 'no: yes', description: "two\\nlines" }, { name: Day desc }] }
        - name: 'null'
          pipes:
            - from: '0042'
              sort: [Day desc desc]
              filter: { any: [{ attribute: 'no: yes', is: in, value: [007, 1.10, true, 'null'] }] }
          attributes: [{ name: A }]`);
    const text = await dump();
    expect(text).toMatch(/"007"[^]*"1\.10"/);
    expect(await applyText(text)).toEqual([]);
    const other = await testEngine();
    await other.modelFiles.apply(other.context, text, 'model.yaml');
    expect(await other.modelFiles.dump(other.context)).toBe(text);
  });
});

test('the audit has who changed what, from and to, and nothing for a save that changes nothing', async () => {
  const imported = await auditOf(() => load('Audited', 'A\n1\n'));
  expect(imported.map(({ summary }) => summary)).toEqual([
    'Created table Audited',
    'Created attribute A',
    ...['UpdateAction', 'UpdatedByName', 'UpdatedByID', 'UpdatedTime'].map((name) => `Created attribute ${name}`),
    'Imported 1 record from data.csv',
  ]);
  const retype = () => editAttribute('Audited', 'A', { type: 'decimal' });
  expect(await auditOf(retype)).toEqual([
    {
      kind: 'configuration',
      actor_name: 'cli',
      summary: 'Changed attribute A',
      changes: [{ label: 'Type', from: 'Integer', to: 'Decimal', previous: { property: 'type', value: 'integer' } }],
    },
  ]);
  expect(await auditOf(retype)).toEqual([]);
  expect(await auditOf(() => rollback('Audited'))).toMatchObject([{ kind: 'rollback', actor_name: 'cli' }]);
});
