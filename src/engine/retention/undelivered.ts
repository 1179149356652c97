import type { Database } from '../../platform/database/database.js';
import { unsentFrom } from '../exporting/due.js';
import type { Model, Table } from '../model.js';
import { isInMemory, unreadRoute } from '../runs/sources.js';
import { pendingFamilies } from '../runs/unread.js';

/** The families that one reader's Unread pipe has yet to deliver, for the first time or with a correction. */
export interface Undelivered {
  readonly reader: Table;
  readonly parentIds: readonly number[];
  /** The pipe passes superseded records too. */
  readonly history: boolean;
}

/** A disabled reader counts, since it would miss the records once it was enabled again. */
export async function undeliveredFrom(db: Database, model: Model, source: Table): Promise<Undelivered[]> {
  const undelivered: Undelivered[] = [];
  for (const reader of model.tables.values()) {
    if (reader.exports) {
      undelivered.push({ reader, parentIds: await unsentFrom(db, model, reader, source), history: false });
      continue;
    }
    const pipe = unreadRoute(model, reader)?.at(-1);
    if (pipe?.sourceId !== source.id || isInMemory(reader)) continue;
    // A correction can no longer be taken in once some of its family has been deleted.
    const pending = (await pendingFamilies(db, reader, pipe)).filter(({ readerId, thinned }) => !readerId || !thinned);
    undelivered.push({ reader, parentIds: pending.map(({ parentId }) => parentId), history: pipe.includeHistory });
  }
  return undelivered;
}
