import { isNumber, isText, type ScalarType } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';
import type { ComparatorName } from '../filter/comparators.js';
import type { Condition } from '../filter/filter.js';
import { readLiteral } from '../filter/literal.js';
import { conventionsOf } from './locale.js';
import { readTyped } from './typed.js';

export type Test = Pick<Condition, 'comparator' | 'values' | 'ignoreCase'>;
export type Misfit = { readonly message: string };

const OPERATORS: Readonly<Record<string, ComparatorName>> = {
  '=': 'equals',
  '!=': 'notEquals',
  '<>': 'notEquals',
  '<': 'lessThan',
  '<=': 'lessThanOrEqual',
  '>': 'greaterThan',
  '>=': 'greaterThanOrEqual',
};

/** Reads what is typed under a column's heading: `text`, `!text`, `=x`, `!=x`, `>x`, `a..b`, `null` or `!null`. */
export function readQuickFilter(typed: string, type: ScalarType, locale: string): Test | Misfit {
  const text = typed.trim();
  if (/^!?null$/i.test(text))
    return { comparator: text.startsWith('!') ? 'isNotNull' : 'isNull', values: [], ignoreCase: false };
  const [, operator = '', rest = ''] = /^(!=|<>|<=|>=|[=<>!])?\s*(.*)$/s.exec(text) ?? [];
  const named = OPERATORS[operator];
  if (isText(type)) {
    const comparator = named ?? (operator ? 'notContains' : 'contains');
    return { comparator, values: [rest], ignoreCase: !named };
  }
  if (rest === '') return { message: `Type a value after ${operator}.` };
  const ends = operator ? [rest] : rest.split('..');
  if (ends.length > 2) return { message: 'A range has two ends, as in 1..10.' };
  const [low, high] = ends.map((end) => end.trim());
  const range = low && high ? 'between' : low ? 'greaterThanOrEqual' : 'lessThanOrEqual';
  const comparator = high === undefined ? (named ?? (operator ? 'notEquals' : 'equals')) : range;
  const values = readValues(low || high ? [low, high].filter((end) => !!end).map(String) : [text], type, locale);
  return 'message' in values ? values : { comparator, values, ignoreCase: false };
}

/** Typed values, in the plain spelling of a filter's literals. */
export function readValues(texts: readonly string[], type: ScalarType, locale: string): string[] | Misfit {
  const values: string[] = [];
  for (const text of texts) {
    const typed = readTyped(text, { type }, locale);
    const read = 'reason' in typed ? typed : { ...typed, ...readLiteral(typed.plain, type) };
    if ('reason' in read) return { message: `${quoted(text)} ${read.reason}.` };
    values.push(read.plain);
  }
  return values;
}

/** A typed list. A comma parts its values, unless it is the decimal mark. */
export function splitList(text: string, type: ScalarType, locale: string): string[] {
  const marks = isNumber(type) && conventionsOf(locale).decimal === ',' ? /;/ : /[,;]/;
  return text.split(marks).map((value) => value.trim());
}
