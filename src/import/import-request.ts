import type { ReadOptions } from '../formats/read-options.js';
import type { StoredFile } from '../platform/files/file-store.js';

/** What a user decides about one file. */
export interface ImportChoices {
  /** A table of this name is made if there is none. */
  readonly tableName: string;
  /** The table that had this name when the user chose it, or null for a new one. Names can change while a job waits. */
  readonly chosenId?: number | null;
  /** The file must add to the table's records and not replace them. A new table gets the Default Data Range All. */
  readonly append: boolean;
  /** The names of the attributes by which the file updates the table's records. */
  readonly key?: readonly string[];
  /** Go ahead although the content has been added before, or the table is computed. */
  readonly force?: boolean;
  /** Load the good rows, and keep the others for download. */
  readonly skipBadRows?: boolean;
  /** Drop the choices that were kept from the table's earlier files. */
  readonly forget?: boolean;
  readonly options: ReadOptions;
}

export interface ImportRequest extends ImportChoices {
  readonly fileName: string;
  /** A file on this machine, of which a copy is kept as the original. */
  readonly path?: string;
  /** Or one that was uploaded, and becomes the original itself. */
  readonly upload?: { readonly id: number; readonly file: StoredFile };
}

export interface Imported {
  readonly tableId: number;
  readonly recordsetId: number;
  readonly rejectedRows: number;
}
