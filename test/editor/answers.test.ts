import { expect, test } from 'vitest';
import type { Fix, Mistake, Names } from '../../src/editor/protocol.js';
import { cells, words } from '../portal/screens.js';
import { HTMX } from '../support/portal.js';
import { testOrders } from './orders.js';

const { designer, idOf } = await testOrders();

async function ask(question: string, tab: string, fields: Parameters<typeof designer.post>[1]) {
  const { status, text } = await designer.post(`/tabs/${tab}/expression/${question}`, fields, HTMX);
  expect(status, text).toBe(200);
  return JSON.parse(text);
}

/** On a new attribute, which has no name yet. */
const askNew = (question: string, expression: string, more = {}) =>
  ask(question, 'attribute/new', { _table: `${idOf('Priced')}`, _control: 'expression', expression, ...more });

const check = async (expression: string, more = {}): Promise<Mistake[]> =>
  (await askNew('check', expression, more)).mistakes;

function fixed(text: string, { changes }: Fix) {
  const lastFirst = changes.toSorted((a, b) => b.from - a.from);
  return lastFirst.reduce((result, { from, to, insert }) => result.slice(0, from) + insert + result.slice(to), text);
}

test.each([
  ['=in.Qty', 'in.Qty'],
  ['Qty', 'in.Qty'],
  ['qtyy', 'in.Qty'],
  ['2 * unit price', '2 * in."Unit Price"'],
  ['in.Unit Price * 2', 'in."Unit Price" * 2'],
  ['net', '_out.Net'],
  ['in.Qtyy', 'in.Qty'],
  ['in.UnitPrice', 'in."Unit Price"'],
  ['rond(1.5)', 'round(1.5)'],
  ['nextValue("Order number")', 'nextValue("Order numbers")'],
  ['LEN(in.Ref)', 'stringLength(in.Ref)'],
  ['SUM(in.Qty, 2)', 'SUM([in.Qty, 2])'],
  ['IF(in.Qty = 1, "a=b", "c")', 'IF(in.Qty == 1, "a=b", "c")'],
  ['IF(in.Qty<>1;"a;b";"<>")', 'IF(in.Qty!=1,"a;b","<>")'],
  ['=IF(in.Qty>=1;"a";"b")', 'IF(in.Qty>=1,"a","b")'],
  ['in.Ref & " " & in.Currency', 'in.Ref + " " + in.Currency'],
  ['in.Qty & in.Qty', 'in.Qty + "" + in.Qty'],
  ['“a” & in.Ref', '"a" + in.Ref'],
])('one click turns %s into %s', async (typed, meant) => {
  const [mistake] = await check(typed);
  expect(fixed(typed, mistake!.fixes[0]!)).toBe(meant);
  expect(await check(meant)).toEqual([]);
});

test.each(['IF(in.Qty > 1;1,5)', '"No. " & in.Qty + 1'])(
  '%s gets no fix, which could change a number',
  async (typed) => {
    const mistakes = await check(typed);
    expect(mistakes).not.toEqual([]);
    expect(mistakes.flatMap(({ fixes }) => fixes)).toEqual([]);
  },
);

test.each([
  ['VLOOKUP(in.Ref, 1, 2)', 'look-up pipe'],
  ['CONCATENATE("a", "b")', 'Join text with +'],
  ['SUM(A1:A9)', 'There are no cells'],
  ['B2 * 2', 'There are no cells'],
])('%s is answered with what to do', async (typed, advice) => {
  expect((await check(typed))[0]?.message).toContain(advice);
});

test('a variable that nothing assigns gets a warning, with the nearest name', async () => {
  expect(await check('$unit * 2')).toMatchObject([{ from: 0, to: 5, isWarning: true }]);
  const typed = 'do($Fee = 1, $fe + $other)';
  const [near, far] = await check(typed);
  expect(fixed(typed, near!.fixes[0]!)).toBe('do($Fee = 1, $Fee + $other)');
  expect(far).toMatchObject({ message: 'Nothing in this table assigns $other, so it is always null.', fixes: [] });
  expect(await check('$UNITS + sum(forEach($n, 1..2, addElement($l, $n), $n)) + "$text"')).toEqual([]);
  expect(await check('$units', { order: '1' })).toEqual([]);
});

test('the unsaved Type and Order count', async () => {
  expect(await check('in.Ref', { type: 'date' })).toMatchObject([{ from: 0, to: 6 }]);
  expect(await check('_out.Total')).toEqual([]);
  expect((await check('_out.Total', { order: '2' }))[0]?.message).toContain('earlier attributes');
  const { owners }: Names = await askNew('names', '', { order: '2' });
  expect(owners.find(({ name }) => name === '_out')?.members).toEqual([
    { name: 'Net', written: 'Net', detail: 'Decimal' },
  ]);
});

test('the preview of an unnamed attribute shows text as text, and draws nothing from a sequence', async () => {
  const preview = async (expression: string) => cells((await askNew('preview', expression)).html);
  expect((await preview('in.Ref + "!"'))[0]).toEqual(['<b>A</b>', '<b>A</b>!']);
  const numbers = await preview('nextValue("Order numbers")');
  expect(numbers[0]).toEqual(['1']);
  expect(await preview('nextValue("Order numbers")')).toEqual(numbers);
});

test("the preview shows a look-up's one value alone", async () => {
  expect(cells((await askNew('preview', 'rate.Rate * 2')).html)[1]).toEqual(['0.85', '1.70']);
});

test("an Output Filter's preview says which records are kept, or why there is none", async () => {
  const form = { name: 'Priced', _control: 'outputFilter', outputFilter: '_out.Net > 1' };
  expect(cells((await ask('preview', `table/${idOf('Priced')}`, form)).html)).toEqual([
    ['3.00', 'Kept'],
    ['0.00', 'Left out'],
    ['null', 'Left out'],
  ]);
  expect(words((await ask('preview', 'table/new', form)).html)).toContain('no pull pipe');
});

test("a look-up's row is checked by itself, even before its attribute is chosen", async () => {
  const form = (row: number): [string, string][] => [
    ...Object.entries({ name: 'rate', type: 'lookup', from: 'Rates', _control: 'index.expression', _row: `${row}` }),
    ['index.attribute', 'Code'],
    ['index.expression', 'in.Currency'],
    ['index.attribute', ''],
    ['index.expression', 'in.Nope'],
    ['index.attribute', 'Rate'],
    ['index.expression', 'in.Ref'],
  ];
  const answer = (question: string, row: number) => ask(question, `pipe/${idOf('rate')}`, form(row));
  expect((await answer('check', 0)).mistakes).toEqual([]);
  expect((await answer('check', 1)).mistakes).toMatchObject([{ from: 3, to: 7 }]);
  expect((await answer('check', 2)).mistakes).toMatchObject([{ message: expect.stringContaining('Rate') }]);
  const { owners }: Names = await answer('names', 0);
  expect(owners.find(({ name }) => name === '_out')?.members.map(({ name }) => name)).toEqual(['Net']);
});

test("a nested condition of a pull pipe's filter has no record to read", async () => {
  const form = {
    name: 'in',
    from: 'Orders',
    'filter.0.attribute': '',
    'filter.1.match': 'any',
    'filter.1.0.attribute': 'Qty',
    'filter.1.0.operand': 'expression',
    'filter.1.0.value': '1 + _out.Net',
    _control: 'filter.1.0.value',
  };
  expect((await ask('check', `pipe/${idOf('in')}`, form)).mistakes).toMatchObject([{ from: 4, to: 8 }]);
  const { owners }: Names = await ask('names', `pipe/${idOf('in')}`, form);
  expect(owners.map(({ name }) => name)).not.toContain('_out');
});

test('a form that is incomplete or absurd is answered or refused, and never crashes', async () => {
  const post = async (tab: string, fields: Record<string, string>) =>
    Promise.all(
      ['names', 'check'].map(
        async (question) => (await designer.post(`/tabs/${tab}/expression/${question}`, fields)).status,
      ),
    );
  const _table = `${idOf('Priced')}`;
  expect(await post('table/new', { _control: 'outputFilter', outputFilter: '1' })).toEqual([200, 200]);
  expect(
    await post('pipe/new', {
      _table,
      _control: 'filter.0.value',
      'filter.0.value': '1',
      'filter.0.attribute': '',
      'filter.0.operand': 'expression',
    }),
  ).toEqual([200, 200]);
  expect(await post('attribute/new', { _table, _control: 'nothing' })).toEqual([422, 422]);
  expect(await post('attribute/new', { _table, _control: 'expression', expression: '1', _row: 'x' })).toEqual([
    422, 422,
  ]);
  expect(await post('attribute/new', { _control: 'expression', expression: '1' })).toEqual([404, 404]);
});

test.each(['(', '= ', 'a;', '“', '-', '1+'])('a very long run of %s gets a few located errors', async (piece) => {
  const mistakes = await check(piece.repeat(50_000));
  expect(mistakes.length).toBeGreaterThan(0);
  expect(mistakes.length).toBeLessThanOrEqual(20);
});
