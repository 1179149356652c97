import type { Context } from '../../platform/context.js';
import type { TextRow } from '../../platform/database/database.js';
import type { ScalarType } from '../../platform/value-type.js';
import type { Tracker } from '../activity/tracker.js';
import type { GivenValues } from '../analysis/given-values.js';
import type { Column, Model } from '../model.js';
import type { Exporter, TextProperty } from './exporter.js';
import type { Receipts } from './receipts.js';

/** What one `${…}` gave: text as `+` joins it, and the type that it had. */
export interface SlotValue {
  readonly text: string | null;
  readonly type: ScalarType;
}

export interface ComputedRecord {
  readonly position: string;
  /** Its value for each of the `columns` comes first. */
  readonly cells: TextRow;
  /** The values of its own in the exporter's texts. Records for which they are the same share a file. */
  readonly slots: TextRow;
}

/** One export's records, computed and ready to go. */
export interface Consignment {
  /** The export's number. */
  readonly id: number;
  readonly model: Model;
  readonly exporter: Exporter;
  readonly tracker: Tracker;
  /** The exporter's attributes or, with none, its input's. */
  readonly columns: readonly Column[];
  readonly records: number;
  /** Its texts name no record, so they have values even where there is none. */
  readonly isUniform: boolean;
  readonly receipts: Receipts;
  /** In their order. A File Exporter's come file by file. */
  batches(): AsyncIterable<readonly ComputedRecord[]>;
  /** The same records' columns in the text format of `COPY`, which is several times quicker to read. */
  copied(): AsyncIterable<Buffer>;
  /** What the author wrote in one of the texts, and the values between. */
  filled(property: TextProperty, record: ComputedRecord | null, given?: GivenValues): Promise<(string | SlotValue)[]>;
  /** The same for a record each time that it is computed: it leaves out what is volatile. */
  identity(record: ComputedRecord): Pick<ComputedRecord, 'cells' | 'slots'>;
  /** The Statement, and each record's parameters in the text format of `COPY`, with a list as a JSON array. */
  withParameters<T>(timeZone: string, consume: (statement: Parameterised) => Promise<T>): Promise<T>;
  /** The Success Expression's verdict on a reply. */
  accepts(reply: { _url: string; _response: string; _success: boolean }): Promise<boolean>;
}

export interface Parameterised {
  readonly text: readonly string[];
  readonly parameters: readonly { readonly type: ScalarType; readonly isList: boolean }[];
  readonly rows: AsyncIterable<Buffer>;
}

/** How the engine reaches files, databases and HTTP servers. */
export interface Exporters {
  /** Gives what finishes "12 records …", such as "sent to Ledger". `context.db` is the pool. */
  send(context: Context, consignment: Consignment): Promise<string>;
}
