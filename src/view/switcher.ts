import type { TableDefinition } from '../model/definitions.js';
import type { Actor } from '../platform/context.js';
import { viewable } from '../platform/permissions.js';
import { listedViews, type ListedView } from './listed-views.js';

/** What `view/switcher` shows: the table's views, if it has any. */
export function viewSwitcher(actor: Actor, table: TableDefinition, viewId: number | null): object | undefined {
  const views = viewable(actor, listedViews(table)).map((view): ListedView & { current: boolean } => ({
    ...view,
    current: view.id === viewId,
  }));
  if (views.length === 0) return undefined;
  const address = `/tables/${table.id}${table.defaultViewId === null ? '' : '?all=true'}`;
  return { tableName: table.name, views, whole: { address, current: viewId === null } };
}
