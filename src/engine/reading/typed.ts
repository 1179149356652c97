import type { Refusal } from '../../formats/values/conversion.js';
import { conversion } from '../../formats/values/convert.js';
import { isNumber, type ValueType } from '../../platform/value-type.js';
import { conventionsOf, type Conventions } from './locale.js';

export type Typed = { readonly plain: string } | Refusal;

const DAY_AND_MONTH = /^\d\d?([-/.]|\. )\d\d?\1(?:\d{4}|\d\d)(?!\d)/;
/** One mark before three digits: thousands to some, and a fraction to others. */
const EITHER_WAY = /^\D*([1-9]\d{0,2})([.,])(\d{3})\D*$/;

/**
 * Turns what a person typed in their Locale into the plain spelling that the engine reads: a decimal point, and the
 * year first. Plain text is taken too, wherever it cannot mean something else. Whether it fits is left to the engine.
 */
export function readTyped(text: string, { type }: Pick<ValueType, 'type'>, locale: string): Typed {
  if (isNumber(type)) return readNumber(text, conventionsOf(locale));
  return type === 'date' || type === 'datetime' ? readDate(text, conventionsOf(locale)) : { plain: text };
}

function readNumber(text: string, { decimal, group }: Conventions): Typed {
  if (decimal === '.' && group === ',') return { plain: text };
  const [, whole, mark, rest] = EITHER_WAY.exec(text) ?? [];
  if (mark && mark !== decimal)
    return { reason: `could be ${whole}${rest} or ${whole}${decimal}${rest}: type one of those` };
  const local = conversion({ type: 'decimal' }, { decimal })(text);
  return { plain: typeof local === 'string' ? local : text };
}

function readDate(text: string, { dateOrder }: Conventions): Typed {
  const [day] = DAY_AND_MONTH.exec(text.trim()) ?? [];
  if (!day || !dateOrder) return { plain: text };
  const read = conversion({ type: 'date' }, { dateOrder })(day);
  return typeof read === 'string' ? { plain: read + text.trim().slice(day.length) } : read;
}
