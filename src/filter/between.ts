import type { Condition, Filter } from '../engine/filter/filter.js';
import { parse } from '../expression/index.js';

/** "Between" two expressions is kept as the two comparisons that it stands for, so that a condition has one expression. */
export interface Between extends Filter {
  readonly isBetween: true;
  readonly terms: readonly [Condition, Condition];
}

export function between(condition: Condition, [least = '', greatest = '']: readonly string[]): Between {
  return {
    match: 'all',
    isBetween: true,
    terms: [
      { ...condition, comparator: 'greaterThanOrEqual', expression: least },
      { ...condition, comparator: 'lessThanOrEqual', expression: greatest },
    ],
  };
}

/** The two ends, where they are written as one expression: `[least, greatest]` or `least..greatest`. */
export function endsOf(text: string): string[] {
  const { syntax, errors } = parse(text);
  const ends = syntax.kind === 'list' ? syntax.items : syntax.kind === 'range' ? [syntax.first, syntax.last] : [];
  return errors.length === 0 && ends.length === 2 ? ends.map(({ span }) => text.slice(span.from, span.to)) : [text];
}

export function isBetween(filter: Filter): filter is Between {
  return 'isBetween' in filter;
}
