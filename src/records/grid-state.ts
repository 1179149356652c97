import { COMPARATORS, type ComparatorName } from '../engine/filter/comparators.js';
import type { PageChoice } from '../engine/reading/page.js';
import type { Choices, ExactCondition, Screen } from '../engine/reading/screen.js';
import { UserError } from '../platform/user-error.js';
import { choiceParameter, numberParameter, textParameter } from '../platform/web/parameters.js';
import { quoted } from '../platform/wording.js';

/** All that a screen's address says. */
export interface GridState extends Choices {
  readonly page?: PageChoice;
  /** In pixels, by column. */
  readonly widths?: Readonly<Record<string, number>>;
  readonly totals?: boolean;
  /** The table's own screen, though it has a Default View. */
  readonly all?: boolean;
}

type Query = Readonly<Record<string, unknown>>;

const [LEAST_WIDTH, MOST_WIDTH] = [48, 1200];
const DIGESTED = 'md5:';
const MOST_SORTED = 16;
const KEY = String.raw`\d{1,10}(?:-\d{1,10})?(?:-[a-z]{1,10})?`;

export function screenPath({ tableId, viewId }: Pick<Screen, 'tableId' | 'viewId'>): string {
  return viewId === null ? `/tables/${tableId}` : `/views/${viewId}`;
}

export function readGridState(query: Query): GridState {
  const sort = listed(query, 'sort', `(-?)(${KEY})`, 'columns, as in 12,-13');
  if (sort && sort.length > MOST_SORTED) throw new UserError(`Sort by up to ${MOST_SORTED} columns.`);
  const widths = listed(query, 'widths', String.raw`(${KEY}):(\d{1,4})`, 'columns and widths, as in 12:200');
  return {
    all: flag(query, 'all'),
    range: readRange(query),
    history: flag(query, 'history'),
    asOf: textParameter(query, 'asOf') || undefined,
    filterId: query.filter === 'none' ? 'none' : numberParameter(query, 'filter'),
    prompts: prefixed(query, 'p.'),
    quickFilters: prefixed(query, 'f.'),
    search: textParameter(query, 'q'),
    conditions: [query.where ?? []].flat().map(readCondition),
    ungrouped: flag(query, 'records'),
    sortOrderId: numberParameter(query, 'sortOrder'),
    sort: sort?.map(([sign, key = '']) => ({ key, descending: sign === '-' })),
    hidden: listed(query, 'hide', `(${KEY})`, 'columns, as in 12,13')?.flat(),
    widths: Object.fromEntries(
      widths?.map(([key = '', width]) => [key, Math.min(MOST_WIDTH, Math.max(LEAST_WIDTH, Number(width)))]) ?? [],
    ),
    totals: flag(query, 'totals'),
    page: readPage(query),
  };
}

function flag(query: Query, name: string): boolean | undefined {
  const choice = choiceParameter(query, name, ['true', 'false']);
  return choice && choice === 'true';
}

function listed(query: Query, name: string, pattern: string, wanted: string): string[][] | undefined {
  const item = new RegExp(`^${pattern}$`);
  return textParameter(query, name)
    ?.split(',')
    .map((text) => {
      const match = item.exec(text);
      if (!match) throw new UserError(`"${name}" must list ${wanted}, not ${quoted(text)}.`);
      return match.slice(1);
    });
}

function prefixed(query: Query, prefix: string): Record<string, string> {
  const names = Object.keys(query).filter((name) => name.startsWith(prefix));
  return Object.fromEntries(names.map((name) => [name.slice(prefix.length), textParameter(query, name) ?? '']));
}

/** A JSON list of the column, the comparator and the values, so that any text stays exactly as it is. */
function readCondition(text: unknown): ExactCondition {
  const parts = parsed(String(text));
  if (Array.isArray(parts) && parts.every((part) => typeof part === 'string')) {
    const [column = '', comparator = '', ...values] = parts;
    const named = column.startsWith(DIGESTED)
      ? { key: column.slice(DIGESTED.length), isDigested: true }
      : { key: column };
    if (Object.hasOwn(COMPARATORS, comparator)) return { ...named, comparator: comparator as ComparatorName, values };
  }
  throw new UserError('The address has a condition that Millrace cannot read. Open the view again.');
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

function readRange(query: Query): GridState['range'] {
  const range = choiceParameter(query, 'range', ['latest', 'all']);
  const recordsetId = numberParameter(query, 'recordset');
  if (range && recordsetId) throw new UserError('Give "range" or "recordset", not both.');
  return recordsetId ? { recordsetId } : range;
}

function readPage(query: Query): PageChoice {
  const [after, before, row, of] = ['after', 'before', 'row', 'of'].map((name) =>
    numberParameter(query, name, 1, Number.MAX_SAFE_INTEGER),
  );
  const last = choiceParameter(query, 'page', ['last']);
  if ([after, before, last].filter(Boolean).length > 1)
    throw new UserError('Give only one of "after", "before" and "page".');
  const place = after ?? before;
  if (place === undefined) return last;
  if (!row || !of || row > of) throw new UserError('The address names a page only in part. Open the table again.');
  return { side: after ? 'after' : 'before', place, row, of };
}

type Parameter = readonly [name: string, value: string | number | boolean | undefined];

/** `more` are parameters that are no part of the state. */
export function gridAddress(path: string, state: GridState, more: Readonly<Record<string, string>> = {}): string {
  const { range, page, sort = [], conditions = [], hidden = [] } = state;
  const each = (prefix: string, texts: Readonly<Record<string, string>> = {}): Parameter[] =>
    Object.entries(texts).map(([name, text]) => [prefix + name, text]);
  const list = (items: readonly string[]): string | undefined => items.join(',') || undefined;
  const parameters: Parameter[] = [
    ['all', state.all],
    typeof range === 'object' ? ['recordset', range.recordsetId] : ['range', range],
    ['history', state.history],
    ['asOf', state.asOf],
    ['filter', state.filterId],
    ...each('p.', state.prompts),
    ...each('f.', state.quickFilters),
    ['q', state.search],
    ['records', state.ungrouped || undefined],
    ...conditions.map(({ key, comparator, values, isDigested }): Parameter => [
      'where',
      JSON.stringify([isDigested ? DIGESTED + key : key, comparator, ...values]),
    ]),
    ['sortOrder', state.sortOrderId],
    ['sort', list(sort.map(({ key, descending }) => (descending ? `-${key}` : key)))],
    ['hide', list(hidden)],
    ['widths', list(Object.entries(state.widths ?? {}).map((entry) => entry.join(':')))],
    ['totals', state.totals],
    ...(typeof page === 'object'
      ? ([
          [page.side, page.place],
          ['row', page.row],
          ['of', page.of],
        ] as const)
      : ([['page', page]] as const)),
    ...each('', more),
  ];
  const query = parameters.flatMap(([name, value]) =>
    value === undefined ? [] : `${encoded(name)}=${encoded(String(value))}`,
  );
  return query.length > 0 ? `${path}?${query.join('&')}` : path;
}

const READABLE = /^[\w.,:-]*$/;

function encoded(text: string): string {
  return READABLE.test(text) ? text : encodeURIComponent(text);
}
