import { sql, type Sql } from './sql.js';

/** The scalar attribute types. Text is stored under the "C" collation, which orders by code point on every server. */
export const SCALAR_TYPES = {
  string: { label: 'String', family: 'text', storage: sql`text` },
  bigstring: { label: 'Bigstring', family: 'text', storage: sql`text` },
  integer: { label: 'Integer', family: 'number', storage: sql`bigint` },
  decimal: { label: 'Decimal', family: 'number', storage: sql`numeric` },
  float: { label: 'Float', family: 'number', storage: sql`double precision` },
  date: { label: 'Date', family: 'time', storage: sql`date` },
  datetime: { label: 'Datetime', family: 'time', storage: sql`timestamptz` },
  trueFalse: { label: 'TrueFalse', family: 'truth', storage: sql`boolean` },
} as const;

export type ScalarType = keyof typeof SCALAR_TYPES;

/** What an attribute may hold. An absent or null limit is no limit. */
export interface ValueType {
  readonly type: ScalarType;
  /** String and Bigstring: the most characters (code points). */
  readonly length?: number | null;
  /** Integer: the most digits, up to 38. Without it an Integer has 64 bits. */
  readonly precision?: number | null;
  /** Decimal: the most digits in all, as in SQL's `numeric(significantFigures, decimalPlaces)`. */
  readonly significantFigures?: number | null;
  /** Decimal: the most digits after the point. */
  readonly decimalPlaces?: number | null;
}

/** Every number of this many digits fits in 64 bits. */
const BIGINT_DIGITS = 18;

/** Columns have no type modifier: PostgreSQL would round to one silently, and a limit can change without a rewrite. */
export function storageType({ type, precision }: ValueType): Sql {
  return type === 'integer' && (precision ?? 0) > BIGINT_DIGITS ? sql`numeric` : SCALAR_TYPES[type].storage;
}

/** The storage type with its collation, for a column definition or after `::`. */
export function columnType(valueType: ValueType): Sql {
  return isText(valueType.type) ? sql`text collate "C"` : storageType(valueType);
}

export function isText(type: ScalarType): boolean {
  return SCALAR_TYPES[type].family === 'text';
}

export function isNumber(type: ScalarType): boolean {
  return SCALAR_TYPES[type].family === 'number';
}
