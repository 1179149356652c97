import { getFormatDateInfo, getFormatInfo } from 'numfmt';
import { UserError } from '../../platform/user-error.js';
import { numberReader } from '../values/number-spelling.js';
import { EXCEL_DIGITS, MAX_EXCEL_STYLES } from '../limits.js';
import { type DateSystem, serialDate, serialTime } from './serial-dates.js';
import { decoded, type Part, readPart } from './xml-part.js';

/** What a cell's number format says of its number. */
export interface CellStyle {
  readonly kind: 'number' | 'date' | 'datetime' | 'time';
  /** The decimal places that it always shows. */
  readonly places?: number;
  /** The digits that it pads a code to, as `00000` does. */
  readonly digits?: number;
}

export const GENERAL: CellStyle = { kind: 'number' };

/** The formats that a workbook need not spell out (ECMA-376, 18.8.30), with the East Asian and Thai dates. */
const BUILT_IN: readonly (readonly [CellStyle, readonly number[]])[] = [
  [{ kind: 'number', places: 2 }, [2, 4, 7, 8, 39, 40, 43, 44]],
  [{ kind: 'date' }, [14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58, 71, 72, 73, 74, 81]],
  [{ kind: 'datetime' }, [22, 77]],
  [{ kind: 'time' }, [18, 19, 20, 21, 32, 33, 45, 46, 47, 75, 76, 78, 79, 80]],
];

/** The styles in the order by which cells refer to them. */
export async function readCellStyles(part: Part): Promise<CellStyle[]> {
  const formats = new Map(BUILT_IN.flatMap(([style, ids]) => ids.map((id) => [id, style] as const)));
  const styles: CellStyle[] = [];
  let list = '';
  await readPart(part, {
    open: (name, attributes) => {
      if (Math.max(styles.length, formats.size) > MAX_EXCEL_STYLES)
        throw new UserError(`${part.fileName} has more cell formats than Excel allows. Save it as CSV.`);
      if (name === 'numFmts' || name === 'cellXfs') list = name;
      else if (name === 'numFmt' && list === 'numFmts') {
        formats.set(Number(attributes().numFmtId), styleOf(decoded(attributes().formatCode)));
      } else if (name === 'xf' && list === 'cellXfs') {
        styles.push(formats.get(Number(attributes().numFmtId)) ?? GENERAL);
      }
    },
    close: (name) => {
      if (name === list) list = '';
    },
  });
  return styles;
}

function styleOf(code: string): CellStyle {
  if (/^00+$/.test(code)) return { kind: 'number', digits: code.length };
  const { isDate, type, minDecimals, scale } = getFormatInfo(code);
  if (!isDate) return scale === 1 && type !== 'scientific' ? { kind: 'number', places: minDecimals } : GENERAL;
  const { year, month, day, hours } = getFormatDateInfo(code);
  if (!year && !month && !day) return { kind: 'time' };
  return { kind: hours ? 'datetime' : 'date' };
}

const plainNumber = numberReader({ decimal: '.' });

/** A number as its cell means it: all of its digits, and the zeros that its format adds. */
export function numberText(stored: string, { places = 0, digits = 0 }: CellStyle): string {
  // Some programs store a long id digit for digit, and rounding would change it.
  const isNoisy = stored.length > EXCEL_DIGITS && !/^-?\d+$/.test(stored);
  const plain = plainNumber(isNoisy ? String(Number(Number(stored).toPrecision(EXCEL_DIGITS))) : stored);
  if (typeof plain !== 'string') return stored;
  const text = plain.endsWith('.0') ? plain.slice(0, -2) : plain;
  const point = text.indexOf('.');
  if (point >= 0) return text.padEnd(point + 1 + places, '0');
  if (places > 0) return `${text}.${'0'.repeat(places)}`;
  return text.startsWith('-') ? text : text.padStart(digits, '0');
}

export function dateText(stored: string, { kind }: CellStyle, system: DateSystem): string | undefined {
  const serial = Number(stored);
  if (!Number.isFinite(serial)) return undefined;
  return kind === 'time' ? serialTime(serial) : serialDate(serial, system, kind === 'datetime');
}
