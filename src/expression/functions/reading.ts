import { join, sql, type Sql } from '../../platform/sql.js';
import { convert } from '../emit/conversion.js';
import { emitFailure, shownText } from '../emit/failure.js';
import { nullOf, type Value } from '../emit/value.js';
import { dateReading } from '../patterns/date-reading.js';
import { familyOf, sqlType, type Type } from '../types.js';
import type { Call } from './definition.js';
import { textAt } from './operands.js';

export type WhenBad = 'fail' | 'null';

interface Reader {
  readonly type: Type;
  /** `when … then …` for the usual spellings, which must be sure not to fail. */
  readonly quick: readonly Sql[];
  /** Reads every spelling, and gives null for bad text. */
  readonly thorough: Sql;
  /** Follows the text in a failure's message. */
  readonly complaint: string;
}

function read(call: Call, whenBad: WhenBad, readerOf: (text: Sql) => Reader): Value {
  const isLiteral = call.literals[0] !== undefined;
  const text = isLiteral ? textAt(call, 0) : call.emitter.share(textAt(call, 0));
  const { type, quick, thorough, complaint } = readerOf(text.sql);
  const failure = emitFailure(sql`${shownText(text.sql)} || ${` ${complaint}`}`, sqlType(type));
  const last = sql`when ${text.sql} is not null then ${whenBad === 'fail' ? sql`coalesce(${thorough}, ${failure})` : thorough}`;
  const result = sql`case ${join(isLiteral ? [last] : [...quick, last], sql` `)} end`;
  if (isLiteral && familyOf(type) === 'time') {
    // Reading a date depends on the session, so the planner would leave it to be done for each record.
    return { sql: sql`(select ${result})`, type, varies: true };
  }
  return { sql: result, type, varies: text.varies, neverNull: whenBad === 'fail' && text.neverNull };
}

/** Trimming bytes is several times quicker than trimming characters, or than a regular expression. */
const DIGITS = sql`'0123456789'::bytea`;

/** Reads the call's first argument. PostgreSQL's own cast would also take `NaN` and `Infinity`. */
export function readNumber(call: Call, whenBad: WhenBad): Value {
  const checked = read(call, whenBad, (text) => {
    const plain = (bytes: Sql): Sql => sql`btrim(${bytes}, ${DIGITS}) in ('.', '') and octet_length(${text}) < 100`;
    return {
      type: 'string',
      quick: [
        sql`when ${text} >= '0' and ${plain(sql`textsend(${text})`)} then ${text}`,
        sql`when ${text} between '-0' and '-:' and ${plain(sql`substr(textsend(${text}), 2)`)} then ${text}`,
      ],
      thorough: sql`millrace.read_number(${text})::text`,
      complaint: 'is not a number',
    };
  });
  // The cast stands outside the guards, since the planner would cast a constant even behind them.
  return convert(checked, 'decimal');
}

function quickIsoDate(text: Sql, type: Type): Sql {
  const isDay = sql`ltrim(textsend(${text}), ${DIGITS}) = any(millrace.days_of_any_year())`;
  return sql`when octet_length(${text}) = 10 and ${text} >= '1' and ${isDay} then ${text}::date::${sqlType(type)}`;
}

const PLAIN_ISO_TIME =
  '^[1-9][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])(?:[T ](?:[01][0-9]|2[0-3])(?::[0-5][0-9]){1,2}Z?)?$';

/** Reads the call's first argument as its type, in the pattern that its second gives, if there is one. */
export function readTime(call: Call, whenBad: WhenBad): Value {
  const { type } = call;
  const pattern = call.literals[1];
  if (pattern === null) return nullOf(type);
  const cast = sql`::${sqlType(type)}`;
  return read(call, whenBad, (text) => {
    if (pattern === undefined) {
      const isPlain = sql`${text} ~ ${PLAIN_ISO_TIME}`;
      return {
        type,
        quick: [quickIsoDate(text, type), sql`when ${isPlain} then ${text}::timestamptz${cast}`],
        thorough: sql`millrace.read_iso_time(${text})${cast}`,
        complaint: 'is not a real date written as 2026-03-31 or 20260331: for another spelling, give a pattern',
      };
    }
    const { regex, parts, plain } = dateReading(pattern);
    const byTemplate = plain && sql`when ${text} ~ ${plain.regex} then to_timestamp(${text}, ${plain.template})${cast}`;
    return {
      type,
      quick: pattern === 'yyyy-MM-dd' ? [quickIsoDate(text, type)] : byTemplate ? [byTemplate] : [],
      thorough: sql`millrace.read_time(${text}, ${regex}, array[${join(parts)}])${cast}`,
      complaint: `is not a real date written as ${pattern}`,
    };
  });
}
