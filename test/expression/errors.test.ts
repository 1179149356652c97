import { expect, test } from 'vitest';
import { checkExpression, isReservedName, type Scope, type Use } from '../../src/expression/index.js';
import { MAX_DEPTH, MAX_LENGTH } from '../../src/expression/parse/parse.js';
import type { ScalarType } from '../../src/platform/value-type.js';
import { SCOPE, VALUE } from './harness.js';

function errorsOf(text: string, scope: Scope = SCOPE, use: Use = VALUE) {
  const { errors } = checkExpression(text, scope, use);
  return errors.map(({ code, span, message }) => [code, text.slice(span.from, span.to), message]);
}

test.each([
  ['', 'syntax', '', 'empty'],
  ['/* note */', 'syntax', '/* note */', 'empty'],
  ['1 +', 'syntax', '+', 'A value must follow "+"'],
  ['in.', 'syntax', '.', 'must follow the dot'],
  ['1 2', 'syntax', '2', 'An operator or a comma may be missing'],
  ['in.i in.j', 'syntax', 'in', 'An operator or a comma may be missing'],
  ['round(1.5', 'syntax', '(', 'no closing )'],
  ['if(true, [1, 2', 'syntax', '[', 'no closing ]'],
  ['(1 + 2))', 'syntax', ')', 'has no opening'],
  ['if(true, 1, )', 'syntax', ')', 'A value must follow ","'],
  ['round("abc + 1)', 'syntax', '"abc + 1)', 'no closing quote'],
  ['1 /* note', 'syntax', '/* note', 'no closing */'],
  ['1 + * 2', 'syntax', '*', 'A value must follow "+"'],
  ['1 # 2', 'syntax', '#', 'not expected'],
  ['=1 + 2', 'syntax', '=', 'does not start with ='],
  ['in.i <> 2', 'syntax', '<>', 'Write !='],
  ['in.b AND in.i > 1', 'syntax', 'AND', 'Write &&'],
  ['in.s & "x"', 'syntax', '&', '+ to join text'],
  ['if(in.b; 1; 2)', 'syntax', ';', 'commas'],
  ['in.s == “x”', 'syntax', '“', 'straight quotes'],
  ['in.i * .5', 'syntax', '.', 'Write a 0'],
  ['if(in.i = 1, 2)', 'syntax', 'in.i = 1', 'Write =='],
  ['"a\0"', 'syntax', '"a\0"', 'NUL'],
  ['many.amont * 2', 'unknown-attribute', 'amont', 'Pipe "many" has no attribute "amont". Did you mean "amount"?'],
  ['mny.n', 'unknown-name', 'mny', 'Did you mean "many"?'],
  ['mny[1].n', 'unknown-name', 'mny', 'Did you mean "many"?'],
  ['amount', 'unknown-name', 'amount', 'Did you mean many.amount?'],
  ['net', 'unknown-name', 'net', 'Did you mean _out.Net?'],
  ['null', 'unknown-name', 'null', 'Did you mean "_NULL"?'],
  ['sum', 'unknown-name', 'sum', 'is a function'],
  ['_out.Nett', 'unknown-attribute', 'Nett', 'Did you mean "Net"?'],
  ['_out.gross', 'later-attribute', 'gross', 'only earlier attributes'],
  ['_key[2]', 'not-here', '2', 'The set has 1 group attribute.'],
  ['_key', 'not-a-value', '_key', '_key[1]'],
  ['in + 1', 'not-a-value', 'in', 'as in in.i'],
  ['many[1]', 'not-a-value', 'many[1]', 'whole record'],
  ['in.i.x', 'type', 'in.i', 'Only a pipe or _out has attributes'],
  ['rond(1)', 'unknown-function', 'rond', 'Did you mean "round"?'],
  ['constructor(1)', 'unknown-function', 'constructor', 'no function'],
  ['round()', 'argument-count', 'round()', 'Write round(number) or round(number, places).'],
  ['sum(1, 2)', 'argument-count', 'sum(1, 2)', 'Put several values in a list, as in sum([a, b]).'],
  ['"a" * 2', 'type', '"a"', '"*" needs a number, and this is text.'],
  ['in.day + 1', 'type', 'in.day', 'this is a date'],
  ['sum(many.s)', 'type', 'many.s', 'sum needs a number'],
  ['in.s == 1', 'type', 'in.s == 1', 'cannot compare text with a number'],
  ['1 < in.i < 5', 'type', '1 < in.i < 5', 'Join two comparisons with &&'],
  ['many.n[1.5]', 'type', '1.5', 'whole number'],
  ['[1, 2] * 3', 'type', '[1, 2]', 'One value is needed'],
  ['if(in.b, today(), "a") * 2', 'type', 'if(in.b, today(), "a")', 'a date or text'],
  ['today() - 1', 'type', 'today()', 'dateAdd(date, _DAY, -1), and count the days between two with dateDiff'],
  ['in.i * 10%', 'syntax', '%', 'remainder'],
  ['round(10% * in.i)', 'syntax', '%', 'remainder'],
  ['"a""b"', 'syntax', '""', 'Write \\" for it'],
  ['do($x = "a", $x * 2)', 'type', '$x', 'this is text'],
  ['sum(1..10000001)', 'limit', '1..10000001', 'up to 10,000,000 elements'],
  ['sum(1..2.5)', 'type', '2.5', 'whole number'],
  ['if(in.b, break())', 'not-here', 'break()', 'only inside forEach'],
  ['forEach(1, [1], 2)', 'type', '1', 'starts with a variable'],
  ['forEach($n, 1..3, $t = $t + in.nope)', 'unknown-attribute', 'nope', 'no attribute'],
  ['switch(in.b, 1)', 'type', 'in.b', '[test, value]'],
  ['nextValue(in.s)', 'type', 'in.s', 'in quotes'],
  ['curValue("Tikets")', 'unknown-name', '"Tikets"', 'Did you mean "Tickets"?'],
  ['_user.emial', 'unknown-attribute', 'emial', 'Did you mean "email"?'],
  ['_user', 'not-a-value', '_user', '_user.name'],
  ['first([1, "a"])', 'type', 'first([1, "a"])', 'One type is needed'],
  ['9'.repeat(101), 'limit', '9'.repeat(101), 'up to 100 digits'],
])('%j is one %s error at %j', (text, code, place, words) => {
  expect(errorsOf(text)).toEqual([[code, place, expect.stringContaining(words)]]);
});

test.each(['_count', '_key[1]', '_out.x', '_this.x', '_pipeName', '_fieldName'])(
  '%s says where it can be used',
  (text) => {
    expect(errorsOf(text, { pipes: [] })).toEqual([['not-here', expect.any(String), expect.stringContaining('only')]]);
  },
);

test('a bare attribute name needs a set', () => {
  expect(errorsOf('i', { pipes: SCOPE.pipes })).toEqual([['unknown-name', 'i', expect.stringContaining('in.i')]]);
});

test('every mistake is reported once, in order, and none causes another', () => {
  const places = errorsOf('round(in.nope * 2) + nothing(in.zip) + ("a" - 1) + abs(1 +) + abs(2 *)').map(([, at]) => at);
  expect(places).toEqual(['nope', 'nothing', 'zip', '"a"', ')', ')']);
});

test.each<[string, ScalarType]>([
  ['in.s', 'decimal'],
  ['in.s', 'date'],
  ['in.day', 'string'],
  ['in.i', 'trueFalse'],
  ['in.b', 'integer'],
  ['if(in.b, 1, "a")', 'integer'],
])('%s cannot be stored in a %s', (text, type) => {
  expect(errorsOf(text, SCOPE, { as: 'attribute', type: { type } })).toEqual([['storing', text, expect.any(String)]]);
});

test('_this spans the pull pipes that have the attribute, if their types agree', () => {
  const scope = { ...SCOPE, pipes: SCOPE.pipes.map((pipe) => ({ ...pipe, isPull: true })) };
  expect(checkExpression('max(_this.s)', scope, VALUE).expression).toMatchObject({ type: 'string', pipeIds: [1, 2] });
  expect(checkExpression('sum(amount)', scope, VALUE).expression).toMatchObject({ type: 'decimal', pipeIds: [2] });

  const other = { ...SCOPE.pipes[0], id: 3, name: 'other', attributes: [{ id: 99, name: 's', type: 'date' as const }] };
  expect(errorsOf('_this.s', { pipes: [SCOPE.pipes[0], other] })[0]?.[2]).toContain(
    'text on "in" and a date on "other"',
  );
});

test('a checked expression is plain data that lists the pipes that it reads', () => {
  const { expression } = checkExpression('countElements(many) / _count', SCOPE, VALUE);
  expect(expression).toMatchObject({ type: 'decimal', pipeIds: [2] });
  expect(JSON.parse(JSON.stringify(expression))).toEqual(expression);
});

test.each<[string, (levels: number) => string]>([
  ['brackets', (levels) => `${'('.repeat(levels)}1${')'.repeat(levels)}`],
  ['calls', (levels) => `${'abs('.repeat(levels)}1${')'.repeat(levels)}`],
  ['a chain', (levels) => `in.${' '.repeat(2000)}i${' + 1'.repeat(levels - 1)}`],
  ['signs', (levels) => `${'!'.repeat(levels)}1`],
])('%s may nest to the limit and no further', (_, nested) => {
  expect(errorsOf(nested(MAX_DEPTH))).toEqual([]);
  for (const levels of [MAX_DEPTH + 1, 200, 2800, 9000]) {
    expect(errorsOf(nested(levels)).map(([code]) => code)).toEqual(['limit']);
  }
});

test('length has a limit', () => {
  expect(errorsOf('1'.padEnd(MAX_LENGTH))).toEqual([]);
  expect(errorsOf('1'.padEnd(MAX_LENGTH + 1))).toEqual([['limit', ' ', expect.stringContaining('20,000')]]);
});

test("constants and internal variables cannot be a pipe's name", () => {
  expect(['TRUE', 'false', '_null', '_out', '_user'].every(isReservedName)).toBe(true);
  expect(['in', 'first', 'truth'].some(isReservedName)).toBe(false);
});
