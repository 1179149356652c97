import { sql, type Sql } from '../../platform/sql.js';
import { convert } from '../emit/conversion.js';
import { derived, type Value } from '../emit/value.js';
import { numberType } from '../types.js';
import type { Call, FunctionDefinition, Parameter } from './definition.js';
import { unless } from './operands.js';

const NUMBER: Parameter = { name: 'number', takes: 'number' };

const TO_WHOLE = { group: 'Numbers', forms: [[NUMBER]], type: () => 'wideInteger' as const } as const;
const TO_FLOAT = { group: 'Numbers', forms: [[NUMBER]], type: () => 'float' as const } as const;

function toWhole(call: Call, name: Sql): Value {
  const number = call.value(0, 'decimal');
  return derived(sql`${name}(${number.sql})`, call.type, number);
}

/** `complaint` follows the number in the failure's message. */
function partial(call: Call, result: (x: Sql) => Sql, isOutside: Sql, complaint: string): Value {
  const { emitter } = call;
  const number = emitter.share(emitter.unfolded(call.value(0, numberType(...(call.types[0] ?? [])))));
  const value = derived(result(sql`${number.sql}::float8`), 'float', number);
  return unless(sql`${number.sql} ${isOutside}`, sql`${number.sql}::text || ${` ${complaint}`}`, value);
}

export const NUMBERS: readonly FunctionDefinition[] = [
  {
    name: 'round',
    group: 'Numbers',
    forms: [[NUMBER], [NUMBER, { name: 'places', takes: 'wholeNumber' }]],
    help: 'Rounds to a whole number, or to that many places. A half goes away from zero.',
    example: { expression: 'round(2.345, 2)', result: '2.35' },
    type: ([number = [], places]) => (places ? numberType('decimal', ...number) : 'wideInteger'),
    sql: (call): Value => {
      // A Float is rounded as the Decimal that it is shown as: PostgreSQL would send its halves to the even side.
      const number = call.value(0, 'decimal');
      if (call.types.length === 1) return derived(sql`round(${number.sql})`, call.type, number);
      const places = call.emitter.unfolded(call.value(1, numberType(...(call.types[1] ?? []))));
      const rounded = derived(sql`round(${number.sql}, ${places.sql}::integer)`, 'decimal', number, places);
      return convert(rounded, call.type);
    },
  },
  {
    ...TO_WHOLE,
    name: 'floor',
    help: 'Rounds down to a whole number, like INT in Excel. A negative number moves away from zero.',
    example: { expression: 'floor(-2.3)', result: '-3' },
    sql: (call) => toWhole(call, sql`floor`),
  },
  {
    ...TO_WHOLE,
    name: 'ceil',
    help: 'Rounds up to a whole number, like CEILING.MATH in Excel. A negative number moves toward zero.',
    example: { expression: 'ceil(2.3)', result: '3' },
    sql: (call) => toWhole(call, sql`ceil`),
  },
  {
    name: 'abs',
    group: 'Numbers',
    forms: [[NUMBER]],
    help: 'Gives the number without its sign.',
    example: { expression: 'abs(-12.5)', result: '12.5' },
    type: ([number = []]) => numberType(...number),
    sql: (call): Value => {
      const number = call.emitter.unfolded(call.value(0, call.type));
      return derived(sql`abs(${number.sql})`, call.type, number);
    },
  },
  {
    ...TO_FLOAT,
    name: 'sqrt',
    help: 'Gives the square root, as a Float. A negative number is an error.',
    example: { expression: 'sqrt(6.25)', result: '2.5' },
    sql: (call) => partial(call, (x) => sql`sqrt(${x})`, sql`< 0`, 'is negative, so it has no square root'),
  },
  {
    ...TO_FLOAT,
    name: 'ln',
    help: 'Gives the natural logarithm, as a Float. Zero or a negative number is an error.',
    example: { expression: 'round(ln(10), 4)', result: '2.3026' },
    sql: (call) => partial(call, (x) => sql`ln(${x})`, sql`<= 0`, 'is not above zero, so it has no logarithm'),
  },
  {
    ...TO_FLOAT,
    name: 'exp',
    help: 'Gives e, which is about 2.718, to the power of the number, as a Float.',
    example: { expression: 'round(exp(2), 4)', result: '7.3891' },
    // PostgreSQL fails where the result is too near zero to hold.
    sql: (call) =>
      partial(
        call,
        (x) => sql`case when ${x} < -745 then 0 else exp(${x}) end`,
        sql`> 709.78`,
        'is too large for exp: overflow',
      ),
  },
  {
    ...TO_FLOAT,
    name: 'random',
    forms: [[]],
    volatile: true,
    once: true,
    help: 'Gives a Float from 0 up to, but never, 1, like RAND in Excel. Each use gives another.',
    example: { expression: 'random() < 1', result: 'true' },
    sql: () => ({ sql: sql`random()`, type: 'float', neverNull: true, varies: true }),
  },
];
