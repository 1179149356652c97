import { enabledPipes, pullPipes, tableOf, type Model, type Pipe, type Table } from '../model.js';
import { isInMemory, unreadRoute } from '../runs/sources.js';

/** The pipes by which an exporter is handed its source's recordsets one at a time. */
export interface Route {
  readonly pipes: readonly Pipe[];
  readonly source: Table;
  /** Data to Read is Unread, so it also sends those from before the pipe was drawn. */
  readonly isUnread: boolean;
  /** A recordset that stands for the same data as one that was sent, such as its rebuild, is held back. */
  readonly sendsOnce: boolean;
}

/**
 * A push pipe whose Data to Read is unset sends the recordset that pushed. The source's own range would not do: All
 * would send every record again each time, and Latest only the last of several periods.
 */
export function routeOf(model: Model, exporter: Table): Route | null {
  const unread = unreadRoute(model, exporter);
  const pipes = unread ?? pushRoute(model, pullPipes(exporter)[0], []);
  const last = pipes?.at(-1);
  if (!pipes || !last) return null;
  const source = tableOf(model, last.sourceId);
  const addsUp = source.period === 'transactional' && source.defaultDataRange === 'all';
  return { pipes, source, isUnread: unread !== null, sendsOnce: unread !== null || addsUp };
}

function pushRoute(model: Model, pipe: Pipe | undefined, before: readonly Pipe[]): Pipe[] | null {
  if (pipe?.type !== 'push' || pipe.dataToRead !== null || before.includes(pipe)) return null;
  const source = tableOf(model, pipe.sourceId);
  if (!isInMemory(source)) return [...before, pipe];
  return pushRoute(
    model,
    enabledPipes(source).find(({ type }) => type === 'push'),
    [...before, pipe],
  );
}
