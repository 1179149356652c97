import type { Request } from 'express';
import type { DataRange, SortKey } from '../engine/model.js';
import { UserError } from '../platform/user-error.js';
import { choiceParameter, numberParameter } from '../platform/web/parameters.js';

/** The record that a page lies next to. Pages go by key, so its row number has to be carried along. */
export interface Edge {
  readonly side: 'after' | 'before';
  readonly place: number;
  readonly row: number;
  /** How many records there were when it had that number. */
  readonly of: number;
}

type Range = DataRange | { readonly recordsetId: number };

/** All that the grid's address says. */
export interface GridState {
  readonly range?: Range;
  /** Superseded versions and DELETE markers too. */
  readonly history?: boolean;
  readonly sort?: SortKey;
  readonly page?: Edge | 'last';
}

type Query = Request['query'];

export function readGridState(query: Query): GridState {
  const history = choiceParameter(query, 'history', ['true']) !== undefined;
  return { range: readRange(query), history, sort: readSort(query), page: readPlace(query) };
}

function readRange(query: Query): Range | undefined {
  const range = choiceParameter(query, 'range', ['latest', 'all']);
  const recordsetId = numberParameter(query, 'recordset');
  if (range && recordsetId) throw new UserError('Give "range" or "recordset", not both.');
  return recordsetId ? { recordsetId } : range;
}

function readSort(query: Query): SortKey | undefined {
  const attributeId = numberParameter(query, 'sort', 0);
  const order = choiceParameter(query, 'order', ['asc', 'desc']);
  if (attributeId !== undefined) return { attributeId, descending: order === 'desc' };
  if (order) throw new UserError('"order" needs "sort", the attribute to sort by.');
  return undefined;
}

function readPlace(query: Query): GridState['page'] {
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

export function gridAddress(path: string, { range, history, sort, page }: GridState): string {
  const query = [
    typeof range === 'object' ? `recordset=${range.recordsetId}` : range && `range=${range}`,
    history && 'history=true',
    sort && `sort=${sort.attributeId}${sort.descending ? '&order=desc' : ''}`,
    typeof page === 'object' ? `${page.side}=${page.place}&row=${page.row}&of=${page.of}` : page && 'page=last',
  ].filter(Boolean);
  return query.length > 0 ? `${path}?${query.join('&')}` : path;
}
