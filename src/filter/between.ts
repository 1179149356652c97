import type { Condition, Filter } from '../engine/filter/filter.js';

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

export function isBetween(filter: Filter): filter is Between {
  return 'isBetween' in filter;
}
