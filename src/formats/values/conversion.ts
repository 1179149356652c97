import type { DatePattern } from './date-pattern.js';
import type { TimeZone } from './time-zone.js';

/** Why a value does not fit: the rest of a sentence that starts with the value, such as "is not a number". */
export interface Refusal {
  readonly reason: string;
  /** The value is wrong, but is no sign that its column has another type. */
  readonly isOfType?: boolean;
}

/** Turns a cell into text that PostgreSQL reads as exactly that value. */
export type Conversion = (text: string) => string | Refusal;

export type DecimalMark = '.' | ',';
export type DateOrder = 'dayFirst' | 'monthFirst';

/** How a column's values are written. Without a mark or an order, a value that needs one is refused. */
export interface Spelling {
  readonly decimal?: DecimalMark;
  readonly dateOrder?: DateOrder;
  readonly datePattern?: DatePattern;
  /** Of times that have no offset. UTC if absent. */
  readonly timeZone?: TimeZone;
  /** Hears of a time that the zone's clocks showed twice. It is read as the later, as PostgreSQL reads it. */
  readonly onRepeatedTime?: (time: string) => void;
  /** Nobody declared the type, so what may be a code (`0171`, `+44`, `1.2.10`, `NO`) is refused. */
  readonly cautious?: boolean;
  /** Remembers a column's first currency, to refuse any other unless it can `allow` it: dropping both makes them one. */
  readonly currency?: { seen?: string; readonly allow?: (other: string) => void };
}

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}
