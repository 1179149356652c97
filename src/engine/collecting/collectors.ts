import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import type { Tracker } from '../activity/tracker.js';
import type { Model, Table } from '../model.js';
import type { Ask } from './ask.js';
import type { Collector } from './collector.js';
import type { Stage } from './stage.js';

/** For which recordset a collector is read. */
export interface Order {
  /** It sees what the run has built so far. */
  readonly context: Context;
  readonly model: Model;
  readonly tracker: Tracker;
  readonly collector: Collector;
  /** The table whose recordset is to be built. */
  readonly table: Table;
  /** Otherwise it is read for a look-up, which uses nothing up. */
  readonly isPulled: boolean;
  /** The complete recordset that is being rebuilt. */
  readonly replacesId: number | null;
  /** A File Collector's texts. */
  readonly pieces: Ask['pieces'];
}

export interface Asks {
  /** Undefined when there are no more, or another worker has failed. */
  next(): Promise<Ask | undefined>;
}

/** A collector's part in one recordset. */
export interface Collection {
  /** For a source that knows beforehand: how many new files it has, and how many the recordset needs. */
  readonly files?: { readonly found: number; readonly least: number };
  /** What `_url` is in the headers and the body, given the URL's own pieces. */
  urlOf?(pieces: Ask['pieces']): string;
  /** Writes the records that each request gives. It is called once for each worker, and they share the requests. */
  fill(stage: Stage, asks: Asks): Promise<void>;
  /** In the transaction that completes the recordset, which holds the table's lock. */
  complete?(db: Database, recordsetId: number): Promise<void>;
  /** Once, whatever became of the recordset, and after its transaction has ended. */
  close?(): Promise<void>;
}

/** How the engine reaches files, databases and web services. */
export interface Collectors {
  open(order: Order): Promise<Collection>;
}
