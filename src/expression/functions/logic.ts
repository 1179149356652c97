import type { OperatorFunction, Parameter } from './definition.js';

const OF_TWO = {
  group: 'Logic',
  forms: [
    [
      { name: 'a', takes: 'value' },
      { name: 'b', takes: 'value' },
    ],
  ],
} as const;
const TEST: Parameter = { name: 'test', takes: 'value' };
const OF_TESTS = { group: 'Logic', forms: [[TEST, { ...TEST, repeats: true }]] } as const;

export const LOGIC: readonly OperatorFunction[] = [
  {
    ...OF_TWO,
    name: 'eq',
    operator: '==',
    help: 'Tells whether two values are equal, as a == b does. Capitals matter, and null equals only null.',
    example: { expression: 'eq("Paid", "paid")', result: 'false' },
  },
  {
    ...OF_TWO,
    name: 'ne',
    operator: '!=',
    help: 'Tells whether two values differ, as a != b does, or <> in Excel. Null differs from 0 and from empty text.',
    example: { expression: 'ne(_NULL, 0)', result: 'true' },
  },
  {
    ...OF_TWO,
    name: 'gt',
    operator: '>',
    help: 'Tells whether a is greater or later than b, as a > b does. With a null it is false.',
    example: { expression: 'gt(120, 100)', result: 'true' },
  },
  {
    ...OF_TWO,
    name: 'ge',
    operator: '>=',
    help: 'Tells whether a is at least b, as a >= b does. With a null it is false.',
    example: { expression: 'ge(100, 100)', result: 'true' },
  },
  {
    ...OF_TWO,
    name: 'lt',
    operator: '<',
    help: 'Tells whether a is less or earlier than b, as a < b does. With a null it is false.',
    example: { expression: 'lt(_NULL, 100)', result: 'false' },
  },
  {
    ...OF_TWO,
    name: 'le',
    operator: '<=',
    help: 'Tells whether a is at most b, as a <= b does. With a null it is false.',
    example: { expression: 'le(99.5, 100)', result: 'true' },
  },
  {
    name: 'not',
    group: 'Logic',
    forms: [[TEST]],
    operator: '!',
    help: 'Gives the opposite of a test, as !test does. Null and 0 count as false.',
    example: { expression: 'not(5 > 9)', result: 'true' },
  },
  {
    ...OF_TESTS,
    name: 'and',
    operator: '&&',
    help: 'Tells whether every test holds, as && does. It stops at the first that does not.',
    example: { expression: 'and(5 > 1, 5 < 9, 5 != 7)', result: 'true' },
  },
  {
    ...OF_TESTS,
    name: 'or',
    operator: '||',
    help: 'Tells whether any test holds, as || does. It stops at the first that does.',
    example: { expression: 'or(5 > 9, 5 == 5)', result: 'true' },
  },
];
