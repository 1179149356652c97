import type { CompareRequest } from '../engine/compare/comparison.js';
import { KINDS, type Kind } from '../engine/compare/statement.js';
import { UserError } from '../platform/user-error.js';
import { choiceParameter, numberParameter, textParameter } from '../platform/web/parameters.js';

/** The form's choice of a moment, which then stands in the field beside it. */
export const A_MOMENT = 'moment';

/** All that a comparison's address says. */
export interface CompareState extends CompareRequest {
  readonly show?: Kind;
  readonly offset?: number;
}

export function readCompareState(query: Readonly<Record<string, unknown>>): CompareState {
  const end = (name: string): string | undefined => {
    const text = textParameter(query, name);
    if (text !== A_MOMENT) return text || undefined;
    const moment = textParameter(query, `${name}Time`);
    if (!moment) throw new UserError(`Fill in the date and time to compare ${name}.`);
    return moment;
  };
  const names = (name: string): string[] => [query[name] ?? []].flat().map(String);
  return {
    ...{ from: end('from'), to: end('to'), key: names('key'), ignore: names('ignore') },
    show: choiceParameter(query, 'show', KINDS),
    offset: numberParameter(query, 'offset', 0),
  };
}

export function compareAddress(tableId: number, state: CompareState & { format?: string }, below = ''): string {
  const pairs = Object.entries(state).flatMap(([name, given]: [string, string | number | string[] | undefined]) =>
    [given ?? []].flat().flatMap((value): [string, string][] => (value === 0 ? [] : [[name, String(value)]])),
  );
  return `/tables/${tableId}/compare${below}${pairs.length > 0 ? '?' : ''}${new URLSearchParams(pairs).toString()}`;
}
