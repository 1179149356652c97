import type { ComparatorName } from './comparators.js';

export interface Condition {
  readonly attributeId: number;
  readonly comparator: ComparatorName;
  /** Literals, as typed. Empty where the condition has an expression, or its comparator takes nothing. */
  readonly values: readonly string[];
  readonly expression: string | null;
  readonly ignoreCase: boolean;
}

export interface Filter {
  readonly match: 'all' | 'any';
  readonly terms: readonly (Filter | Condition)[];
}

export function conditionsOf(filter: Filter | null): Condition[] {
  return (filter?.terms ?? []).flatMap((term) => ('terms' in term ? conditionsOf(term) : [term]));
}

export function mapConditions(filter: Filter, change: (condition: Condition) => Condition): Filter {
  return {
    ...filter,
    terms: filter.terms.map((term) => ('terms' in term ? mapConditions(term, change) : change(term))),
  };
}
