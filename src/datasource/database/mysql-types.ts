import mysql, { type FieldPacket } from 'mysql2';
import { localTime } from '../../formats/export/local-time.js';
import type { TimeZone } from '../../formats/values/time-zone.js';
import type { ValueType } from '../../platform/value-type.js';
import { expand, type Bound, type Expanded } from './parameters.js';
import type { Statement, Text } from './session.js';

const { Types, TypedParameter } = mysql;

const UNSIGNED_FLAG = 32;
const BINARY_CHARSET = 63;
const BYTES_PER_CHARACTER = 4;
const MAX_STRING_LENGTH = 4000;
const UNSIGNED_BIGINT_DIGITS = 20;
const FLOAT_DIGITS = 9;

export interface MysqlColumn {
  readonly valueType: ValueType;
  /** Is given what the driver makes of a value that is not null. */
  text(value: unknown): Text;
}

/** `offset` follows a time of day, to make it an instant. */
export function columnOf(
  { columnType, columnLength = 0, flags, characterSet }: FieldPacket,
  offset: string,
): MysqlColumn {
  switch (columnType) {
    case Types.TINY:
    case Types.SHORT:
    case Types.INT24:
    case Types.LONG:
    case Types.YEAR:
      return { valueType: { type: 'integer' }, text: String };
    case Types.LONGLONG: {
      const isUnsigned = (Number(flags) & UNSIGNED_FLAG) !== 0;
      return { valueType: { type: 'integer', ...(isUnsigned && { precision: UNSIGNED_BIGINT_DIGITS }) }, text: String };
    }
    case Types.DECIMAL:
    case Types.NEWDECIMAL:
      return { valueType: { type: 'decimal' }, text: String };
    case Types.DOUBLE:
      return { valueType: { type: 'float' }, text: String };
    case Types.FLOAT:
      return { valueType: { type: 'float' }, text: (value) => shortestSingle(value as number) };
    case Types.DATE:
      return { valueType: { type: 'date' }, text: (value) => unlessZero(value as string, '') };
    case Types.DATETIME:
    case Types.TIMESTAMP:
      return { valueType: { type: 'datetime' }, text: (value) => unlessZero(value as string, offset) };
    case Types.BIT:
      return columnLength === 1
        ? { valueType: { type: 'trueFalse' }, text: (value) => ((value as Buffer)[0] ? 't' : 'f') }
        : {
            valueType: { type: 'integer', precision: UNSIGNED_BIGINT_DIGITS },
            text: (value) => String(BigInt(`0x${(value as Buffer).toString('hex')}`)),
          };
    default: {
      const length = columnLength / BYTES_PER_CHARACTER;
      const isShort = characterSet !== BINARY_CHARSET && length >= 1 && length <= MAX_STRING_LENGTH;
      const isCharacters = columnType === Types.VAR_STRING || columnType === Types.STRING;
      const valueType: ValueType =
        isShort && isCharacters ? { type: 'string', length: Math.ceil(length) } : { type: 'bigstring' };
      return { valueType, text: anyText };
    }
  }
}

function anyText(value: unknown): string {
  if (typeof value === 'string') return value;
  return Buffer.isBuffer(value) ? `\\x${value.toString('hex')}` : JSON.stringify(value);
}

/** MySQL's way of writing no date. */
function unlessZero(text: string, offset: string): Text {
  return text.startsWith('0000-00-00') ? null : text + offset;
}

/** The driver widens a FLOAT's 0.1 to 0.10000000149011612. */
function shortestSingle(value: number): string {
  for (let digits = 1; digits < FLOAT_DIGITS; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return String(shorter);
  }
  return value.toPrecision(FLOAT_DIGITS);
}

export function expanded(statement: Statement): Expanded {
  return expand(statement, 'select null from dual where false');
}

export type MysqlValue = string | number | null | ReturnType<typeof TypedParameter.DECIMAL>;

/** Numbers are typed: as text they would be compared as floating point, where two 18-digit ids can be equal. */
export function parameterOf({ type, value }: Bound, zone: TimeZone): MysqlValue {
  if (value === null) return null;
  switch (type) {
    case 'integer':
      return value.length < 19 || BigInt.asIntN(64, BigInt(value)) === BigInt(value)
        ? TypedParameter.BIGINT(value)
        : TypedParameter.NEWDECIMAL(value);
    case 'decimal':
      return TypedParameter.NEWDECIMAL(value);
    case 'float':
      return Number(value);
    case 'trueFalse':
      return TypedParameter.TINYINT(value.startsWith('t'));
    case 'datetime':
      return localTime(value, zone)?.clock ?? value;
    default:
      return value;
  }
}
