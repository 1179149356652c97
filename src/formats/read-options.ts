import type { ScalarType } from '../platform/value-type.js';

/** What the user says of one of a file's columns. */
export interface ColumnChoice {
  /** Its name in the file. */
  readonly header: string;
  /** The attribute that it fills, or null to leave it out. */
  readonly name?: string | null;
  /** For a new table. */
  readonly type?: ScalarType;
}

/** The user's choices. Each one that is absent is worked out from the file. */
export interface ReadOptions {
  readonly encoding?: string;
  /** A pattern in Java's letters, such as `dd/MM/yyyy`. */
  readonly dateFormat?: string;
  readonly decimal?: '.' | ',';
  /** Of times that have no offset. */
  readonly timeZone?: string;
  readonly sheet?: string;
  /** The file to read, in an archive of several. */
  readonly entry?: string;
  /** Where the records are in JSON or XML, such as `data.items`. */
  readonly recordPath?: string;
  /** The columns' widths, which make the file fixed-width text: `10,8,25`. */
  readonly widths?: string;
  /** The header's line, or 0 for a file that has none. */
  readonly headerRow?: number;
  /** How many of the last rows are not records. Empty ones are not counted. */
  readonly footerRows?: number;
  readonly columns?: readonly ColumnChoice[];
}

/** The options that take one value. */
export type OptionName = Exclude<keyof ReadOptions, 'columns'>;

export interface KeptOptions extends ReadOptions {
  /** What the footer's first row looked like, so that a file without one does not lose its last records. */
  readonly footerShape?: string;
}
