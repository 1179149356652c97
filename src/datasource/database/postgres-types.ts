import pg from 'pg';
import type { ScalarType, ValueType } from '../../platform/value-type.js';
import type { Bound } from './parameters.js';

const { builtins: OID } = pg.types;

/** Leaves a parameter's type to the server, as a quoted literal does. So text can meet a UUID or an enumeration. */
export const INFERRED = 0;

export const TEXT: number = OID.TEXT;

/** A type modifier counts the four bytes of a value's header. */
const HEADER = 4;

const SCALARS = new Map<number, ScalarType>([
  [OID.INT2, 'integer'],
  [OID.INT4, 'integer'],
  [OID.INT8, 'integer'],
  [OID.OID, 'integer'],
  [OID.NUMERIC, 'decimal'],
  [OID.MONEY, 'decimal'],
  [OID.FLOAT4, 'float'],
  [OID.FLOAT8, 'float'],
  [OID.DATE, 'date'],
  [OID.TIMESTAMP, 'datetime'],
  [OID.TIMESTAMPTZ, 'datetime'],
  [OID.BOOL, 'trueFalse'],
]);

const DECLARED: Record<ScalarType, number> = {
  string: INFERRED,
  bigstring: INFERRED,
  integer: OID.INT8,
  decimal: OID.NUMERIC,
  float: OID.FLOAT8,
  date: OID.DATE,
  datetime: OID.TIMESTAMPTZ,
  trueFalse: OID.BOOL,
};

/** Money is written with its currency sign, and a timestamp without its zone. */
const CASTS = new Map<number, string>([
  [OID.MONEY, '::numeric'],
  [OID.TIMESTAMP, '::timestamptz'],
]);

const MAX_STRING_LENGTH = 4000;

export function valueTypeOf({
  dataTypeID,
  dataTypeModifier,
}: Pick<pg.FieldDef, 'dataTypeID' | 'dataTypeModifier'>): ValueType {
  const type = SCALARS.get(dataTypeID);
  if (type) return { type };
  const length = dataTypeModifier - HEADER;
  const isShort = [OID.VARCHAR, OID.BPCHAR].includes(dataTypeID) && length > 0 && length <= MAX_STRING_LENGTH;
  return isShort ? { type: 'string', length } : { type: 'bigstring' };
}

export function castOf({ dataTypeID }: pg.FieldDef): string {
  return CASTS.get(dataTypeID) ?? '';
}

/** An Integer is typed as the same literal would be, so that `current_date - {7}` and `left(name, {3})` work. */
export function declaredType({ type, value }: Bound): number {
  if (type !== 'integer') return DECLARED[type];
  if (value === null || value.length < 10) return OID.INT4;
  const number = BigInt(value);
  if (BigInt.asIntN(32, number) === number) return OID.INT4;
  return BigInt.asIntN(64, number) === number ? OID.INT8 : OID.NUMERIC;
}

const WIDER: Partial<Record<ScalarType, readonly ScalarType[]>> = {
  integer: ['decimal', 'float', 'bigstring'],
  decimal: ['float', 'bigstring'],
  date: ['datetime'],
};

/** Whether a column reads the value's text as it would take the value itself. */
export function readsAsText(type: ScalarType, columnType: number): boolean {
  if (DECLARED[type] === INFERRED) return true;
  const column = SCALARS.get(columnType) ?? ([TEXT, OID.VARCHAR].includes(columnType) ? 'bigstring' : undefined);
  if (!column || columnType === Number(OID.MONEY)) return false;
  return column === type || (WIDER[type]?.includes(column) ?? false);
}
