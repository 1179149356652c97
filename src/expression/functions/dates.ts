import { sql, type Sql } from '../../platform/sql.js';
import { convert } from '../emit/conversion.js';
import { emitFailure } from '../emit/failure.js';
import { derived, type Value } from '../emit/value.js';
import { sqlType, type Type } from '../types.js';
import type { ArgumentTypes, Call, FunctionDefinition, Literals, Parameter } from './definition.js';
import { numberParameter, wholeAt } from './operands.js';
import { DATE_PARTS, UNITS } from './units.js';

type Unit = (typeof UNITS)[number];

const date = (name: string): Parameter => ({ name, takes: 'date' });
const UNIT: Parameter = { name: 'unit', takes: 'unit' };
const DAY = 86_400;
/** A subquery is computed once for the statement. */
const RUN_TIME = sql`(select millrace.run_time())`;

function named<T extends { name: string }>(units: readonly T[], name: Literals[number]): T {
  const unit = units.find((each) => each.name === name);
  if (!unit) throw new Error(`The checker let ${name} pass for a unit`);
  return unit;
}

export function timeType(types: readonly Type[] = []): Type {
  return types.includes('datetime') || types.includes('any') ? 'datetime' : 'date';
}

function typeUnderUnit([types]: ArgumentTypes, [, name]: Literals): Type {
  const unit = named(UNITS, name);
  if ('seconds' in unit && unit.seconds < DAY) return 'datetime';
  return types?.includes('any') ? 'any' : timeType(types);
}

/** A Date stays a Date even where it is known to be one only when it is computed, as in a mixed list. */
function keepingType(compute: (call: Call) => Value): (call: Call) => Value {
  return (call) => {
    if (call.type !== 'any') return compute(call);
    const given = call.emitter.share(call.value(0, 'any'));
    const value: Call['value'] = (index, as) => (index === 0 ? convert(given, as ?? 'any') : call.value(index, as));
    const result = call.emitter.share(compute({ ...call, type: 'datetime', value }));
    const [asDate, asDatetime] = [convert(convert(result, 'date'), 'any'), convert(result, 'any')];
    return {
      sql: sql`case when ${given.sql} -> 'date' is null then ${asDatetime.sql} else ${asDate.sql} end`,
      type: 'any',
    };
  };
}

/** PostgreSQL would take a Date through the time zone, which is slower. */
export function onTheClock(value: Value): Sql {
  return value.type === 'date' ? sql`${value.sql}::timestamp` : value.sql;
}

function intervalOf(unit: Unit): Sql {
  if ('months' in unit) return sql`${`${unit.months} months`}::interval`;
  return sql`${unit.seconds < DAY ? `${unit.seconds} seconds` : `${unit.seconds / DAY} days`}::interval`;
}

/** The start is computed again only for a null or a failure, so repeating its SQL costs less than naming it. */
const MAX_START_LENGTH = 1000;

function dateAdd(call: Call): Value {
  const { emitter, type } = call;
  const unit = named(UNITS, call.literals[1]);
  const [start, n] = [emitter.share(call.value(0, type), MAX_START_LENGTH), emitter.share(wholeAt(call, 2))];
  const sum =
    type === 'date' && 'seconds' in unit
      ? sql`${start.sql} + ${n.sql}::integer * ${unit.seconds / DAY}`
      : sql`(${onTheClock(start)} + ${intervalOf(unit)} * ${n.sql}::float8)::${sqlType(type)}`;
  // Up to 900 years cannot overflow in PostgreSQL. Anything else takes the slow, checked way.
  const most = Math.floor('months' in unit ? (900 * 12) / unit.months : (900 * 365 * DAY) / unit.seconds);
  const quick = sql`case when ${n.sql} between ${-most} and ${most} then ${inCalendar(sum, type, call.literals[2])} end`;
  const checked = sql`millrace.add_units(${start.sql}, ${intervalOf(unit)}, ${n.sql})::${sqlType(type)}`;
  const message = sql`'overflow: ' || ${start.sql}::text || ' plus ' || ${n.sql}::text || ${` of ${unit.name} is outside the years 1 to 9999`}`;
  const failure = sql`case when ${start.sql} is not null and ${n.sql} is not null then ${emitFailure(message, sqlType(type))} end`;
  return { ...derived(sql`coalesce(${quick}, ${checked}, ${failure})`, type, start, n), varies: start.varies };
}

/** Null outside the years 1 to 9999, without computing `time` twice. A literal step can pass only one end. */
function inCalendar(time: Sql, type: Type, step: Literals[number]): Sql {
  const within = (value: Sql, bound: Sql, end: string): Sql =>
    sql`nullif(${type === 'date' ? sql`date` : sql`timestamptz`}_${bound}(${value}, ${end}), ${end})`;
  const notLate = Number(step) < 0 ? time : within(time, sql`smaller`, '10000-01-01');
  return Number(step) >= 0 ? notLate : within(notLate, sql`larger`, '0001-01-01');
}

function dateDiff(call: Call): Value {
  const type = timeType([...(call.types[0] ?? []), ...(call.types[1] ?? [])]);
  const [from, to] = [call.value(0, type), call.value(1, type)];
  const unit = call.types.length > 2 ? named(UNITS, call.literals[2]) : { seconds: 0.001 };
  if ('months' in unit) {
    const [start, end] = [from, to].map((value) => onTheClock(unit.months === 12 ? value : call.emitter.share(value)));
    const part = (field: string): Sql => sql`date_part(${field}, age(${end ?? null}, ${start ?? null}))::bigint`;
    const months = sql`((${part('year')} * 12 + ${part('month')}) / ${unit.months})`;
    return derived(unit.months === 12 ? part('year') : months, 'integer', from, to);
  }
  const gap = sql`(${to.sql} - ${from.sql})`;
  if (type === 'datetime') {
    // Days go by the clock on the wall, as they do in dateAdd, so one of 23 hours is still a day.
    const elapsed = unit.seconds < DAY ? gap : sql`(${to.sql}::timestamp - ${from.sql}::timestamp)`;
    return derived(sql`div(extract(epoch from ${elapsed}), ${unit.seconds})::bigint`, 'integer', from, to);
  }
  const scale = unit.seconds < DAY ? sql`* ${Math.round(DAY / unit.seconds)}` : sql`/ ${unit.seconds / DAY}`;
  return derived(sql`(${gap}::bigint ${scale})`, 'integer', from, to);
}

export const DATES: readonly FunctionDefinition[] = [
  {
    name: 'now',
    group: 'Dates',
    forms: [[]],
    volatile: true,
    help: 'Gives the date and time at which the run started. It is the same for every record and table of the run.',
    example: { expression: 'now() > toDate("2020-01-01")', result: 'true' },
    type: () => 'datetime',
    sql: () => ({ sql: RUN_TIME, type: 'datetime', neverNull: true, varies: true }),
  },
  {
    name: 'today',
    group: 'Dates',
    forms: [[]],
    volatile: true,
    help: 'Gives the date on which the run started, even if the run goes on past midnight.',
    example: { expression: 'today() == toDate(now())', result: 'true' },
    type: () => 'date',
    sql: () => ({ sql: sql`(select millrace.run_time()::date)`, type: 'date', neverNull: true, varies: true }),
  },
  {
    name: 'dateAdd',
    group: 'Dates',
    forms: [[date('date'), UNIT, numberParameter('count')]],
    help: 'Moves a date on by that many units, or back if the count is negative. As with EDATE in Excel, a day that the month lacks becomes its last.',
    example: { expression: 'dateAdd(toDate("2026-01-31"), _MONTH, 1)', result: '2026-02-28' },
    type: typeUnderUnit,
    sql: keepingType(dateAdd),
  },
  {
    name: 'dateDiff',
    group: 'Dates',
    forms: [
      [date('from'), date('to')],
      [date('from'), date('to'), UNIT],
    ],
    help: 'Counts the whole units from one date to another, like DATEDIF in Excel. It is negative if "to" is earlier. With no unit it counts milliseconds.',
    example: { expression: 'dateDiff(toDate("2026-03-01"), toDate("2026-04-15"), _DAY)', result: '45' },
    type: () => 'integer',
    sql: dateDiff,
  },
  {
    name: 'datePart',
    group: 'Dates',
    forms: [[date('date'), { name: 'unit', takes: 'datePart' }]],
    help: 'Gives one part of a date as a number, like YEAR, MONTH, DAY or HOUR in Excel. _WEEK is as ISOWEEKNUM, and _DAY_OF_WEEK is the weekday, with Monday as 1.',
    example: { expression: 'datePart(toDate("2026-08-19"), _QUARTER)', result: '3' },
    type: () => 'integer',
    sql: (call): Value => {
      const value = call.value(0, timeType(call.types[0]));
      const { name, field } = named(DATE_PARTS, call.literals[1]);
      const part = sql`date_part('${field}', ${onTheClock(value)})`;
      return derived(name === '_SECOND' ? sql`floor(${part})::bigint` : sql`${part}::bigint`, 'integer', value);
    },
  },
  {
    name: 'dateTrunc',
    group: 'Dates',
    forms: [[date('date'), UNIT]],
    help: 'Gives the start of the year, quarter, month or other unit that the date falls in. A week starts on Monday.',
    example: { expression: 'dateTrunc(toDate("2026-08-19"), _MONTH)', result: '2026-08-01' },
    type: typeUnderUnit,
    sql: keepingType((call) => {
      const value = convert(call.value(0, timeType(call.types[0])), call.type);
      const { field } = named(UNITS, call.literals[1]);
      return derived(sql`date_trunc('${field}', ${onTheClock(value)})::${sqlType(call.type)}`, call.type, value);
    }),
  },
];
