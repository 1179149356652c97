import { expect, test } from 'vitest';
import { checkTable } from '../../src/engine/analysis/check-table.js';
import { evaluate } from '../../src/engine/analysis/evaluate.js';
import { previewExpression } from '../../src/engine/analysis/preview.js';
import { readableAttributes } from '../../src/engine/model.js';
import { shapeOf } from '../../src/engine/storage/shape.js';
import { csv, EVENTUALLY, refusal, testEngine } from '../support/engine.js';

const { apply, context, load, modelFiles, models, pool, read, run, table, values } = await testEngine();
await load(
  'N',
  csv(
    'n,k',
    Array.from({ length: 1200 }, (_, index) => [index + 1, 'cab'[index % 3]]),
  ),
);
await load('Few', 'n,k\n1,c\n2,a\n3,b\n');
await load('Rates', 'k,rate\na,10\nb,20\nb,21\n');
await modelFiles.apply(
  context,
  JSON.stringify({
    millrace: 1,
    sequences: [
      { name: 'Tickets', startValue: 100, blockSize: 10 },
      { name: 'Unused', startValue: 7 },
    ],
  }),
  'model.json',
);

const few = { name: 'in', from: 'Few' };
const rates = (expression: string) => ({ name: 'rates', from: 'Rates', type: 'lookup', index: { k: expression } });
const integers = (expressions: Record<string, string>) =>
  Object.entries(expressions).map(([name, expression]) => ({ name, type: 'integer', expression }));

/** The table with other expressions, or other fields, for some attributes. Nothing is saved. */
async function draft(name: string, changes: Record<string, object>, more: object = {}) {
  const [saved, model] = [await table(name), await models.current(context)];
  const changed = {
    ...saved,
    ...more,
    attributes: saved.attributes.map((each) => ({ ...each, ...changes[each.name] })),
  };
  return { model: { ...model, tables: new Map(model.tables).set(saved.id, changed) }, table: changed };
}

async function preview(name: string, attribute: string, expression: string, changes: Record<string, object> = {}) {
  const drafted = await draft(name, { ...changes, [attribute]: { expression } });
  const owner = drafted.table.attributes.find((each) => each.name === attribute)!;
  const { rows, obstacle } = await previewExpression(context, drafted.model, drafted.table, owner);
  return (
    obstacle ??
    rows.map(({ inputs, result }) => [
      ...inputs.map(({ label, text }) => `${label}=${text}`),
      'text' in result ? result.text : `! ${result.error}`,
    ])
  );
}

test('variables live through attributes, look-ups and the Output Filter, and start afresh', async () => {
  await apply({
    name: 'Lives',
    pipes: [
      few,
      { ...rates('$key'), filter: { all: [{ attribute: 'rate', is: 'greaterThan', expression: '$least' }] } },
    ],
    attributes: integers({
      A: 'do($seen = $seen + 1, $key = in.k, $seen)',
      B: 'do($least = if(in.n == 3, 20, 0), $rate = ifNull(rates.rate, 0), $rate)',
      C: 'do(forEach($i, 1..in.n, $t = $t + $rate + _out.A + countElements(rates)), $t)',
    }),
    outputFilter: '$i != 2',
  });
  await run('Lives');
  expect(await read('Lives', ['A', 'B', 'C'])).toEqual([
    ['1', '0', '1'],
    ['1', '21', '69'],
  ]);
});

test('_pipeName and the count of a pull pipe tell where a record came from', async () => {
  const attributes = [
    { name: 'From', type: 'string', expression: '_pipeName' },
    { name: 'A', type: 'integer', expression: 'stringLength(_out.From) * 10 + countElements(in)', local: true },
    { name: 'B', type: 'integer', expression: '_out.A + countElements(other) * 2' },
  ];
  await apply({ name: 'Two', pipes: [few, { name: 'other', from: 'Rates' }], attributes });
  await run('Two');
  expect((await read('Two', ['From', 'B'])).slice(2, 4)).toEqual([
    ['in', '21'],
    ['other', '52'],
  ]);
});

test("_user gives the acting user's details", async () => {
  const { rows } = await pool.query(`
    insert into millrace.user_account (email, email_key, first_name, family_name, password_hash)
    values ('a@example.com', 'a@example.com', 'First', 'O''Last', '') returning id`);
  await pool.query(`insert into millrace.group_member select $1, id from millrace.user_group where name like '%ers'`, [
    rows[0].id,
  ]);
  const actor = { ...context.actor, id: rows[0].id, name: "First O'Last" };
  const text = '[_user.id, _user.name, _user.firstName, _user.lastName, _user.email, _user.groups]';
  expect(await evaluate({ ...context, actor }, await models.current(context), [text])).toEqual([
    { value: [String(actor.id), actor.name, 'First', "O'Last", 'a@example.com', ['Designers', 'Viewers']] },
  ]);
});

test('a look-up whose variable changes after a first use in a branch or a loop is refused', async () => {
  for (const A of [
    'do($k = "a", $x = if(random() < 2, sum(rates.rate)), $k = "b", $x + sum(rates.rate))',
    'sum(forEach($k, ["a", "b"], sum(rates.rate)))',
  ]) {
    const refused = apply({ name: 'Stale', pipes: [few, rates('$k')], attributes: integers({ A }) }).then(() =>
      run('Stale'),
    );
    expect(await refusal(refused)).toContain('reads $k, which changes between its uses');
  }
});

test('so is one that reads the variable through another look-up', async () => {
  const pipes = [few, { ...rates('$k'), name: 'inner' }, rates('first(inner.k)')];
  const attributes = integers({
    A: 'do($k = "a", if(random() < 2, sum(rates.rate)))',
    B: 'do($k = "b", sum(rates.rate))',
  });
  expect(await refusal(apply({ name: 'Staler', pipes, attributes }).then(() => run('Staler')))).toContain('reads $k');
});

test("a loop reads a set's lists, and names a pipe with several values only where it is reached", async () => {
  const pipes = [{ name: 'in', from: 'Rates', group: ['k'] }];
  const define = (test: string) =>
    apply({
      name: 'Sets',
      type: 'merge',
      pipes,
      attributes: integers({ A: `sum(forEach($r, in.rate, $r * sum(in.rate) + if(${test}, in.rate)))` }),
    });
  await define('_count == 1');
  await run('Sets');
  expect(await values('Sets', 'A')).toEqual(['110', '1681']);
  await define('true');
  expect(await refusal(run('Sets'))).toMatch(/attribute A: in.rate has 2 values for the key "b"/);
});

test('a sequence is drawn in record order, once each, and never by a preview or the search for a failure', async () => {
  const define = (C: string) =>
    apply({
      name: 'Drawn',
      pipes: [few, rates('in.k')],
      attributes: integers({
        R: '$n = countElements(rates)',
        A: 'if($n >= 0 && in.n != 2, nextValue("Tickets"), curValue("tickets"))',
        B: '_out.A + _out.A',
        C,
      }),
    });
  await define('curValue("Tickets")');
  expect(await preview('Drawn', 'B', 'nextValue("Unused")')).toEqual([['7'], ['8'], ['9']]);
  expect(await preview('Drawn', 'B', '_out.A')).toEqual([
    ['_out.A=100', '100'],
    ['_out.A=100', '100'],
    ['_out.A=101', '101'],
  ]);
  await run('Drawn');
  expect(await read('Drawn', ['A', 'B', 'C'])).toEqual([
    ['100', '200', '100'],
    ['100', '200', '100'],
    ['101', '202', '101'],
  ]);

  await define('nextValue("Unused") + if(in.n == 2, stop("No twos"))');
  expect(await refusal(run('Drawn'))).toMatch(/attribute C: No twos\. The input record, on pipe in: n = 2/);
  expect((await pool.query(`select last_value from pg_sequences where start_value = 7`)).rows).toEqual([
    { last_value: '8' },
  ]);
});

test('messages reach the log once, outlive a failure, and are counted past the first 1,000', async () => {
  const define = (from: string, A: string) =>
    apply({ name: 'Loud', pipes: [{ name: 'in', from }], attributes: integers({ A }), outputFilter: 'false' });
  await define('N', 'do(warning("w" + in.n), if(in.n == 1, debug(_fieldName + _pipeName + _user.name)), 1)');
  const log = await run('Loud');
  expect(log.slice(0, 3)).toEqual(['Loud: w1', 'Loud: (debug) Aincli', 'Loud: w2']);
  expect(log.filter((line) => /^Loud: w/.test(line))).toHaveLength(999);
  expect(log).toContain('Expressions logged 1,201 messages (warning: 1,200, debug: 1). The first 1,000 are kept.');

  await define('Few', 'do(error("e" + in.n), if(in.n == 2, stop("halt")), 1)');
  await refusal(run('Loud'));
  const { rows } = await pool.query(
    `select level, message from millrace.log_entry where message like 'Loud: e%' order by id`,
  );
  expect(rows).toEqual([1, 2].map((n) => ({ level: 'error', message: `Loud: e${n}` })));
});

test.each([
  ['in.n', true],
  ['round(random())', false],
  ['_user.id', false],
  ['datePart(today(), _YEAR)', false],
  ['curValue("Unused")', false],
])('a feeder that computes %s can be up to date: %s', async (A, isSkipped) => {
  await apply(
    { name: 'Feeder', pipes: [few], attributes: integers({ A }) },
    { name: 'Fed', pipes: [{ name: 'in', from: 'Feeder' }], attributes: integers({ A: 'in.A' }) },
  );
  await run('Fed');
  expect((await run('Fed')).includes('Feeder is up to date, and was skipped.')).toBe(isSkipped);
});

test('a runaway loop is cancelled, and leaves no function behind', async () => {
  await apply({
    name: 'Endless',
    pipes: [few],
    attributes: integers({ A: 'do(forEach($a, 1..9999999, forEach($b, 1..9999999, $t = $b)), $t)' }),
  });
  const canceller = new AbortController();
  const running = run('Endless', { signal: canceller.signal }).catch(() => 'ended');
  const active = async () =>
    (
      await pool.query(
        `select from pg_stat_activity where datname = current_database() and state = 'active' and query like 'create %table%"run\\_%'`,
      )
    ).rowCount;
  await expect.poll(active, EVENTUALLY).toBeGreaterThan(0);
  canceller.abort();
  await running;
  await expect.poll(active, EVENTUALLY).toBe(0);
  expect((await pool.query(`select from pg_proc where proname ~ '^run_[0-9a-f]{32}'`)).rowCount).toBe(0);
  expect(await preview('Endless', 'A', (await table('Endless')).attributes[0]!.expression!)).toContain(
    'stopped after 2 seconds',
  );
});

test('a runaway pattern match is stopped', async () => {
  await apply({ name: 'Matched', pipes: [few], attributes: integers({ A: '1' }) });
  const match = String.raw`if(matches(padLeft(in.n + "", 900, "a"), "(.*)(.*)(.*)(.*)(.*)\1\2\3\4\5"), 1)`;
  expect(await preview('Matched', 'A', match)).toContain('stopped after 2 seconds');
});

test('a Local attribute is not stored or readable, and cannot be in the Primary Key', async () => {
  await apply({ name: 'Hidden', pipes: [few], attributes: integers({ A: 'in.n * 2', B: '_out.A + 1' }) });
  const { table: local } = await draft('Hidden', { A: { local: true } });
  expect(readableAttributes(local).map(({ name }) => name)).toEqual(['B', 'UID']);
  expect(shapeOf(local).columns).toHaveLength(1);
  const keyed = await draft('Hidden', { A: { local: true, primaryKey: true } });
  expect(checkTable(keyed.model, keyed.table).problems).toMatchObject([{ property: 'local' }]);
});

test('a chain of 200 _out references runs', async () => {
  const chain = Array.from({ length: 200 }, (_, n) => [`A${n + 1}`, `_out.A${n} + _out.A${n} - _out.A${n} + 1`]);
  await apply({ name: 'Chain', pipes: [few], attributes: integers({ A0: 'in.n', ...Object.fromEntries(chain) }) });
  await run('Chain');
  expect(await read('Chain', ['A1', 'A100', 'A200'])).toEqual(
    [1, 2, 3].map((n) => [n + 1, n + 100, n + 200].map(String)),
  );
});

test('values of every kind come through a long chain, past loops and look-ups', async () => {
  const link = (n: number) => [
    { name: `T${n}`, type: 'string', expression: `${n > 0 ? `_out.T${n - 1}` : 'in.k'} + ""` },
    {
      name: `L${n}`,
      type: 'integer',
      expression: `do(forEach($i, 1..2, $a = $a + 1, $b = $b + stringLength(_out.T${n})), $a + $b)`,
    },
    { name: `R${n}`, type: 'integer', expression: n === 15 ? 'sum(rates.rate) + in.n' : 'in.n' },
  ];
  await apply({
    name: 'Long',
    pipes: [few, rates('_out.T15')],
    attributes: Array.from({ length: 30 }, (_, n) => link(n)).flat(),
    outputFilter: '_out.T1 > "B" && _out.L0 == 4 && in.n > 1',
  });
  await run('Long');
  expect(await read('Long', ['T0', 'T29', 'L1', 'L29', 'R15'])).toEqual([
    ['a', 'a', '8', '120', '12'],
    ['b', 'b', '8', '120', '44'],
  ]);
});

test("a preview shows the first records' inputs, and each one's result or failure", async () => {
  const pipe = { name: 'in', from: 'N', filter: { all: [{ attribute: 'n', is: 'greaterThan', value: '1' }] } };
  await apply({
    name: 'Tried',
    pipes: [pipe, rates('in.k')],
    attributes: integers({ A: '$ten = 10', B: '1', C: '1' }),
  });
  expect(await preview('Tried', 'B', 'rates.rate + $ten', { C: { expression: '1 +' } })).toEqual([
    ['rates.rate=10', '$ten=10', '20'],
    ['rates.rate=[20, 21]', '$ten=10', expect.stringContaining('! rates.rate has 2 values')],
    ['rates.rate=null', '$ten=10', '10'],
    ['rates.rate=10', '$ten=10', '20'],
    ['rates.rate=[20, 21]', '$ten=10', expect.stringContaining('!')],
  ]);
  expect(await preview('Tried', 'C', 'in.n', { B: { expression: '1 +' } })).toEqual(
    [2, 3, 4, 5, 6].map((n) => [`in.n=${n}`, `${n}`]),
  );
  expect(await preview('Tried', 'C', '_out.B', { B: { expression: '1 +' } })).toContain('Tried, attribute B');
  const filtered = await draft('Tried', {}, { outputFilter: 'in.n > 3' });
  const { rows } = await previewExpression(context, filtered.model, filtered.table, filtered.table);
  expect(rows.map(({ result }) => result)).toEqual(
    ['false', 'false', 'true', 'true', 'true'].map((text) => ({ text })),
  );
});

test('a preview of a Merge shows whole sets', async () => {
  const pipes = [
    { name: 'in', from: 'N', group: ['k'] },
    { name: 'rates', from: 'Rates', group: ['k'] },
  ];
  await apply({ name: 'Merged', type: 'merge', pipes, attributes: integers({ A: '1' }) });
  expect(await preview('Merged', 'A', 'if(_key[1] != "", countElements(in) + sum(rates.rate))')).toEqual([
    ['_key[1]=c', 'countElements(in)=400', 'rates.rate=null', '400'],
    ['_key[1]=a', 'countElements(in)=400', 'rates.rate=10', '410'],
    ['_key[1]=b', 'countElements(in)=400', 'rates.rate=[20, 21]', '441'],
  ]);
});
