import {
  tableScreen,
  type OfferedFilter,
  type OfferedSortOrder,
  type Screen,
  type ScreenColumn,
} from '../engine/reading/screen.js';
import type { Definitions, Plain, TableDefinition } from '../model/definitions.js';
import { findNamed, suggestion } from '../platform/names.js';
import { NotFoundError } from '../platform/user-error.js';
import type { ViewEntity } from './view.entity.js';

export type ViewDefinition = Plain<ViewEntity>;

export interface FoundView {
  readonly table: TableDefinition;
  readonly view: ViewDefinition;
}

const indexes = new WeakMap<Definitions['tables'], ReadonlyMap<number, FoundView>>();

/** Every table's views, by id. */
export function allViews({ tables }: Definitions): ReadonlyMap<number, FoundView> {
  const index =
    indexes.get(tables) ??
    new Map([...tables.values()].flatMap((table) => table.views.map((view) => [view.id, { table, view }] as const)));
  indexes.set(tables, index);
  return index;
}

export function viewWithId(model: Definitions, viewId: number): FoundView {
  const found = allViews(model).get(viewId);
  if (!found) throw new NotFoundError('There is no such view. It may have been deleted.');
  return found;
}

export function viewNamed(_model: Definitions, table: TableDefinition, name: string): number {
  const view = findNamed(table.views, name.trim());
  if (view) return view.id;
  const names = table.views.map((each) => each.name);
  throw new NotFoundError(`${table.name} has no view "${name}".${suggestion(name, names)}`);
}

/** All the table's attributes. A filter that needs a form is not offered, since there is none. */
export function defaultScreen(_model: Definitions, table: TableDefinition): Screen {
  return {
    ...tableScreen(table),
    filters: table.filters.filter(({ formTableId }) => formTableId === null),
    sortOrders: table.sortOrders,
  };
}

export function viewScreen(model: Definitions, viewId: number): Screen {
  const { table, view } = viewWithId(model, viewId);
  const columns = columnsOf(table, view);
  const isGrouped = columns.some(({ aggregate }) => aggregate);
  const recordsView = isGrouped ? table.views.find(({ id }) => id === view.recordsViewId) : undefined;
  const filterWith = (wanted: number | null): OfferedFilter | undefined =>
    table.filters.find(({ id }) => id === wanted);
  return {
    tableId: table.id,
    viewId,
    title: view.name,
    display: view.displayType,
    range: view.dataRange ?? table.defaultDataRange,
    history: view.includeHistory,
    columns,
    recordColumns: recordsView && columnsOf(table, recordsView).filter(({ aggregate }) => !aggregate),
    recordRules: recordsView?.formattingRules,
    backgroundFilter: filterWith(view.backgroundFilterId)?.filter ?? null,
    filters: [...new Set([...view.filterIds, view.defaultFilterId])].flatMap((id) => filterWith(id) ?? []),
    defaultFilterId: view.defaultFilterId,
    sortOrders: table.sortOrders.filter((order) => order.id === view.defaultSortOrderId || sortsShown(order, columns)),
    sort: table.sortOrders.find(({ id }) => id === view.defaultSortOrderId)?.sort ?? [],
    rules: view.formattingRules,
    search: view.search,
    totals: view.showTotals,
  };
}

export function columnsOf(table: TableDefinition, view: ViewDefinition | undefined): readonly ScreenColumn[] {
  if (!view?.attributes.length) return tableScreen(table).columns;
  const { attributes } = view;
  // A period means nothing without groups. Its view's tab says so.
  return attributes.some(({ aggregate }) => aggregate)
    ? attributes
    : attributes.map((each) => (each.by ? { ...each, by: null } : each));
}

export function sortsShown({ sort }: OfferedSortOrder, columns: readonly ScreenColumn[]): boolean {
  return sort.every((key) =>
    columns.some((each) => each.attributeId === key.attributeId && each.relationshipId === key.relationshipId),
  );
}

/** The Form Tables of the filters that it applies or offers. With any, it serves only as a Selection View. */
export function formTablesOf({ table, view }: FoundView): number[] {
  const used = [view.backgroundFilterId, view.defaultFilterId, ...view.filterIds];
  return table.filters.flatMap(({ id, formTableId }) => (used.includes(id) ? (formTableId ?? []) : []));
}
