import type { ValueType } from '../platform/value-type.js';
import type { KeptOptions, ReadOptions } from './read-options.js';
import type { TableSource } from './table-source.js';

export type { ReadOptions };

export interface FileAttribute extends ValueType {
  readonly name: string;
  /** The type came from a file, not from a person: an Integer then refuses a leading zero or `+`. */
  readonly typeInferred: boolean;
  /** A file need not have a column for it. */
  readonly optional?: boolean;
}

export interface ReadRequest {
  readonly path: string;
  /** A small file's bytes, where the caller has them. Opening it again for each pass takes longer than reading it. */
  readonly content?: Buffer;
  /** Absent, it is told from the content. */
  readonly format?: TableSource['format'];
  /** The file's name in messages. */
  readonly fileName: string;
  readonly options: ReadOptions;
  /** What was chosen for the table's earlier files. Each gives way to `options`, and to what this file proves. */
  readonly kept?: KeptOptions;
  /** For times without an offset, unless an option names another. UTC if absent. */
  readonly systemTimeZone?: string;
  /** The attributes of the table that the file goes into. Without them, names and types come from the file. */
  readonly attributes?: readonly FileAttribute[];
  /** Attributes that Millrace generates: a column of such a name is ignored, for a new table only if all are there. */
  readonly generatedNames?: readonly string[];
  /** A column that is no attribute is passed over, where it would otherwise fail the load. */
  readonly ignoresOtherColumns?: boolean;
  /** Added to the line that leads each of the load's rows, so that several files can share one table. */
  readonly linesBefore?: number;
  /** The whole file is looked at first, so `load` is called only once. */
  readonly loadsOnce?: boolean;
  /** Rows with a problem are left out and reported, where they would otherwise fail the load. */
  readonly rejectsBadRows?: boolean;
  /** Where an archive is unpacked while it is read. The system's temporary folder if absent. */
  readonly scratchFolder?: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (fractionRead: number) => void;
}

export interface Load {
  /** Those of the request's attributes that the file has, in their own order, or the inferred ones in the file's. */
  readonly attributes: readonly FileAttribute[];
  /** Whole rows in the binary format of `COPY`: the record's line in the file, then a value for each attribute. */
  readonly rows: AsyncIterable<Buffer>;
}

/** Why each row was left out, by its line. */
export type Rejections = ReadonlyMap<number, string>;

export interface ReadOutcome<Loaded> {
  readonly loaded: Loaded;
  readonly records: number;
  readonly rejections: Rejections;
  /** The lines of the first and last records; 1 and 0 where there are none. */
  readonly firstLine: number;
  readonly lastLine: number;
  /** What was worked out or passed over (encoding, separator, title lines), in the user's words, for the log. */
  readonly notes: readonly string[];
  /** What was loaded as it stood, but may make later results wrong. */
  readonly warnings: readonly string[];
  /** The options that it was read with, whether chosen or worked out. */
  readonly found: ReadOptions;
  /** What to keep for the table's next file. */
  readonly kept: KeptOptions;
}

/**
 * Reads a file and hands its records to `load`. Types are guessed from the first records and checked on all, so `rows`
 * may throw part-way: `load` must then undo what it did and let the error through, and it may be called again.
 */
export type TableReader = <Loaded>(
  request: ReadRequest,
  load: (load: Load) => Promise<Loaded>,
) => Promise<ReadOutcome<Loaded>>;
