import type { Model, Table } from '../model.js';
import type { RunRequest } from './request.js';
import { unreadRoute } from './sources.js';
import type { Walk } from './walk.js';

/** What a run asks of one of its tables. */
export interface Orders extends Pick<RunRequest, 'force' | 'from' | 'importedId' | 'sendsDue'> {
  /** It is not skipped, even if nothing has changed. */
  readonly always: boolean;
  /** All that reads it in this run allows Incomplete recordsets, so a period that fails need not stop them. */
  readonly mayFail: boolean;
  /** What the run was asked for, which may be a collector. */
  readonly targetId: number;
}

export function ordersFor(model: Model, walk: Walk, request: RunRequest, table: Table): Orders {
  const { force, from, importedId, tableId } = request;
  const isTarget = table.id === tableId || (!request.pushed && walk.starts.includes(table));
  const pipes = walk.pipesFrom(table);
  return {
    always: force || isTarget || pipes.some(({ dataToRead }) => dataToRead === 'sameRun'),
    mayFail: !isTarget && pipes.length > 0 && pipes.every(({ allowIncompleteRecordsets }) => allowIncompleteRecordsets),
    from: isTarget || force ? from : undefined,
    force,
    importedId,
    sendsDue: isTarget ? request.sendsDue : undefined,
    targetId: tableId,
  };
}

/** The tables that take each of this one's recordsets as Unread. */
export function unreadReaders(model: Model, source: Table): Table[] {
  return [...model.tables.values()].filter(
    (table) => table.enabled && !table.exports && unreadRoute(model, table)?.at(-1)?.sourceId === source.id,
  );
}
