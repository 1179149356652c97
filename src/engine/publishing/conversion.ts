import { join, sql, type Sql } from '../../platform/sql.js';
import { SCALAR_TYPES, storageType, type ScalarType, type ValueType } from '../../platform/value-type.js';

const PLAIN = '(?!-0(\\.0*)?$)-?(0|[1-9][0-9]*)(\\.[0-9]+)?';
const AS_A_FLOAT_IS_WRITTEN = '-?[1-9](\\.[0-9]{1,16})?e[+-][0-9]{2,3}';
/** Only spellings that come back the same: "007", "+7" and "12E5" are not numbers here. */
const NUMBER = `^(${PLAIN}|${AS_A_FLOAT_IS_WRITTEN})$`;
const LONGEST_NUMBER = 512;
const PLAIN_DIGITS = 18;
const DAY = '(?!0000)[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])';
const TIME = '[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\\.[0-9]{1,6})?)?';
const OFFSET = 'Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9]){0,2}';

/**
 * A stored value in another type, or null where it would not survive unchanged. PostgreSQL's casts round, or fail
 * without naming the value, so each is guarded.
 */
export function convertedSql(value: Sql, from: ValueType, to: ValueType): Sql {
  return sql`(${convert(value, from.type, to) ?? sql`null`})::${storageType(to)}`;
}

function convert(value: Sql, from: ScalarType, to: ValueType): Sql | null {
  switch (SCALAR_TYPES[to.type].family) {
    case 'text': {
      const text = from === 'datetime' ? sql`(to_json(${value}) #>> '{}')` : sql`${value}::text`;
      return to.length ? when(sql`length(${text}) <= ${to.length}`, text) : text;
    }
    case 'number': {
      const number = asNumeric(value, from);
      const fitted = number && when(numberFits(number, to), withoutSpareZeros(number, to));
      if (SCALAR_TYPES[from].family !== 'text' || !fitted) return fitted;
      return plainOr(
        value,
        to,
        when(sql`octet_length(${value}) <= ${LONGEST_NUMBER} and ${value} ~ ${NUMBER}`, fitted),
      );
    }
    case 'time': {
      const instant = asInstant(value, from);
      return instant && (to.type === 'date' ? when(sql`${instant} = date_trunc('day', ${instant})`, instant) : instant);
    }
    case 'truth': {
      if (SCALAR_TYPES[from].family === 'time') return null;
      if (SCALAR_TYPES[from].family === 'number') return when(sql`${value} in (0, 1)`, sql`${value} = 1`);
      return sql`case when lower(${value}::text) in ('true', '1') then true when lower(${value}::text) in ('false', '0') then false end`;
    }
  }
}

/** The general case parses the text several times over. Most text plainly fits, and needs that once. */
function plainOr(text: Sql, to: ValueType, general: Sql): Sql {
  const places = Math.min(mostPlaces(to), PLAIN_DIGITS);
  const digits = Math.min((to.precision ?? to.significantFigures ?? Infinity) - places, PLAIN_DIGITS);
  if (to.type === 'float' || digits < 1) return general;
  const plain = `^-?[1-9][0-9]{0,${digits - 1}}${places > 0 ? `(\\.[0-9]{1,${places}})?` : ''}$`;
  const type = storageType(to);
  return sql`case when ${text} ~ ${plain} then ${text}::${type} else (${general})::${type} end`;
}

/** Whether stored values must be converted, or can stay as they are under the new type. */
export function needsConverting(from: ValueType, to: ValueType): boolean {
  return storageType(from).text !== storageType(to).text || mostPlaces(to) < mostPlaces(from);
}

function mostPlaces({ type, decimalPlaces }: ValueType): number {
  return type === 'integer' ? 0 : type === 'decimal' ? (decimalPlaces ?? Infinity) : Infinity;
}

/** `numeric` keeps trailing zeros, so an Integer would otherwise show as 5.00. */
function withoutSpareZeros(number: Sql, to: ValueType): Sql {
  const places = mostPlaces(to);
  return places === Infinity ? number : sql`trunc(${number}, least(scale(${number}), ${places}))`;
}

function when(condition: Sql, value: Sql): Sql {
  return sql`(case when ${condition} then ${value} end)`;
}

/** Text must first have been found to be a number. */
function asNumeric(value: Sql, from: ScalarType): Sql | null {
  switch (SCALAR_TYPES[from].family) {
    case 'text':
    case 'number':
      // A direct cast would keep only 15 of a float's digits.
      return from === 'float' ? sql`${value}::text::numeric` : sql`${value}::numeric`;
    case 'truth':
      return sql`${value}::integer::numeric`;
    case 'time':
      return null;
  }
}

function numberFits(number: Sql, { type, precision, significantFigures, decimalPlaces }: ValueType): Sql {
  const below = (digits: number): Sql => sql`abs(${number}) < ${`1e${digits}`}::numeric`;
  if (type === 'float') {
    const inRange = sql`${number} = 0 or abs(${number}) between 1e-307 and 1e308`;
    return when(inRange, sql`${number}::float8::text::numeric = ${number}`);
  }
  if (type === 'integer') {
    const inRange = precision ? below(precision) : sql`${number} between ${-(2n ** 63n)} and ${2n ** 63n - 1n}`;
    return sql`${number} = trunc(${number}) and ${inRange}`;
  }
  const limits = [sql`true`];
  if (decimalPlaces != null) limits.push(sql`min_scale(${number}) <= ${decimalPlaces}`);
  if (significantFigures != null) {
    const figures = sql`length(btrim(translate(${number}::text, '-.', ''), '0'))`;
    limits.push(
      decimalPlaces == null ? sql`${figures} <= ${significantFigures}` : below(significantFigures - decimalPlaces),
    );
  }
  return join(limits, sql` and `);
}

function asInstant(value: Sql, from: ScalarType): Sql | null {
  const { family } = SCALAR_TYPES[from];
  if (family === 'time') return sql`${value}::timestamptz`;
  if (family !== 'text') return null;
  const day = sql`substr(${value}, 9, 2)::integer`;
  const monthHasDay = sql`extract(day from (left(${value}, 8) || '01')::date + (${day} - 1)) = ${day}`;
  // A time that the clocks skip would move by an hour.
  const exists = sql`${value} !~ ${`${TIME}$`} or ${value}::timestamptz::timestamp = ${value}::timestamp`;
  const isWellFormed = sql`${value} ~ ${`^${DAY}(${TIME}(${OFFSET})?)?$`}`;
  return when(isWellFormed, when(monthHasDay, when(exists, sql`${value}::timestamptz`)));
}
