import { sql } from '../../platform/sql.js';
import { convert } from '../emit/conversion.js';
import { derived, nullOf, type Value } from '../emit/value.js';
import { readDatePattern } from '../patterns/date-pattern.js';
import { dateReading } from '../patterns/date-reading.js';
import { readNumberPattern } from '../patterns/number-pattern.js';
import { commonType, countsAsNumber, describeTypes, familyOf, numberType, type Type } from '../types.js';
import type { ArgumentTypes, Call, FunctionDefinition, Literals, Objection, Parameter } from './definition.js';
import { JSON_VALUE } from './json.js';
import { PATTERN, patternObjection } from './operands.js';
import { readNumber, readTime, type WhenBad } from './reading.js';
import { writeNumber, writeTime } from './writing.js';

const VALUE: Parameter = { name: 'value', takes: 'value' };
const TO_A_NUMBER = { group: 'Conversion', forms: [[{ name: 'value', takes: 'numberOrText' }]] } as const;
const TO_A_TIME = { group: 'Conversion', forms: [[VALUE], [VALUE, PATTERN]], objection: timeObjection } as const;

/** A value of any type may turn out to be text, so it is read as text. */
const areNumbers = (types: readonly Type[] = []): boolean => !types.includes('any') && types.every(countsAsNumber);
const areTimes = (types: readonly Type[] = []): boolean =>
  types.every((type) => type === 'null' || familyOf(type) === 'time');

function numberTypeOf([types = []]: ArgumentTypes): Type {
  return areNumbers(types) ? numberType(...types) : 'decimal';
}

function toNumber(call: Call, type: Type, whenBad: WhenBad): Value {
  return areNumbers(call.types[0]) ? call.value(0, type) : convert(readNumber(call, whenBad), type);
}

function timeTypeOf(_: ArgumentTypes, [text, pattern]: Literals): Type {
  const hasTime = typeof pattern === 'string' ? dateReading(pattern).hasTime : /\d[T .]\d/i.test(text ?? '');
  return hasTime ? 'datetime' : 'date';
}

function timeObjection([types = []]: ArgumentTypes, literals: Literals): Objection | undefined {
  if (types.includes('trueFalse')) return { argument: 0, message: 'A true or false value cannot become a date.' };
  return patternObjection(literals, 1, dateReading);
}

function toTime(call: Call, whenBad: WhenBad): Value {
  return areTimes(call.types[0]) ? call.value(0, call.type) : readTime(call, whenBad);
}

/** For a value of any type, the pattern tells what is expected. */
function writesNumber(types: readonly Type[], [, pattern]: Literals): boolean {
  return types.includes('any') ? /[#0]/.test(pattern ?? '') : areNumbers(types);
}

function formatObjection([types = [], pattern]: ArgumentTypes, literals: Literals): Objection | undefined {
  if (!pattern || commonType(types) === 'null') return undefined;
  if (writesNumber(types, literals)) return patternObjection(literals, 1, readNumberPattern);
  if (areTimes(types) || types.includes('any')) return patternObjection(literals, 1, readDatePattern);
  return { argument: 0, message: `A pattern needs either a number or a date, and this is ${describeTypes(types)}.` };
}

function toText(call: Call): Value {
  const [types = []] = call.types;
  const pattern = call.literals[1];
  if (pattern === null) return nullOf('string');
  if (pattern === undefined || commonType(types) === 'null') return call.value(0, 'string');
  return writesNumber(types, call.literals) ? writeNumber(call, pattern) : writeTime(call, pattern);
}

export const CONVERSION: readonly FunctionDefinition[] = [
  {
    ...TO_A_NUMBER,
    name: 'toNumber',
    help: 'Reads a number from text, exactly, like VALUE in Excel. It may have a sign, a decimal point and an exponent. Other text is an error, so remove commas and currency signs first.',
    example: { expression: 'toNumber(replace("1,250.75", ",", ""))', result: '1250.75' },
    type: numberTypeOf,
    sql: (call) => toNumber(call, call.type, 'fail'),
  },
  {
    ...TO_A_NUMBER,
    name: 'tryToNumber',
    help: 'Does what toNumber does, but gives null for text that is not a number.',
    example: { expression: 'ifNull(tryToNumber("n/a"), 0)', result: '0' },
    type: numberTypeOf,
    sql: (call) => toNumber(call, call.type, 'null'),
  },
  {
    ...TO_A_NUMBER,
    name: 'toInteger',
    help: 'Drops the fraction of a number, or of text that spells one, like TRUNC in Excel. Other text is an error.',
    example: { expression: 'toInteger(-3.8)', result: '-3' },
    type: () => 'wideInteger',
    sql: (call): Value => {
      const number = toNumber(call, 'decimal', 'fail');
      return derived(sql`trunc(${number.sql})`, call.type, number);
    },
  },
  {
    ...TO_A_NUMBER,
    name: 'toFloat',
    help: 'Turns a number, or text that spells one, into a Float, which keeps about 15 digits. Do not use it for money.',
    example: { expression: 'toFloat("2.5e3")', result: '2500' },
    type: () => 'float',
    sql: (call) => convert(call.emitter.unfolded(toNumber(call, numberTypeOf(call.types), 'fail')), 'float'),
  },
  {
    ...TO_A_TIME,
    name: 'toDate',
    help: 'Reads a date from text, like DATEVALUE in Excel. Without a pattern it takes 2026-03-31 or 20260331. A time is kept only if the pattern has one, or the text is written in quotes: otherwise use toDatetime. Other text is an error.',
    example: { expression: 'toDate("31/03/2026", "dd/MM/yyyy")', result: '2026-03-31' },
    type: timeTypeOf,
    sql: (call) => toTime(call, 'fail'),
  },
  {
    ...TO_A_TIME,
    name: 'tryToDate',
    help: 'Does what toDate does, but gives null for text that is not a real date.',
    example: { expression: 'tryToDate("2026-02-30") == _NULL', result: 'true' },
    type: timeTypeOf,
    sql: (call) => toTime(call, 'null'),
  },
  {
    ...TO_A_TIME,
    name: 'toDatetime',
    help: 'Reads a date and time from text. Without a pattern it takes 2026-03-31 17:05:09, 2026-03-31T17:05:09+01:00 or 20260331.170509. A date alone is its midnight.',
    example: { expression: 'toString(toDatetime("2026-03-31T17:05+01:00"), "HH:mm")', result: '16:05' },
    type: () => 'datetime',
    sql: (call) => toTime(call, 'fail'),
  },
  {
    name: 'toString',
    group: 'Conversion',
    forms: [[VALUE], [VALUE, PATTERN]],
    help: 'Writes a value as text, like TEXT in Excel. A number takes a pattern such as "#,##0.00", and a date one such as "d MMM yyyy". Without one, a date is written as 20260331.',
    example: { expression: 'toString(1234.5, "#,##0.00")', result: '1,234.50' },
    objection: formatObjection,
    type: () => 'string',
    sql: toText,
  },
  JSON_VALUE,
];
