import type { ValueType } from '../platform/value-type.js';

/** The user's choices. Each one that is absent is worked out from the file. */
export interface ReadOptions {
  readonly encoding?: string;
  /** A pattern in Java's letters, such as `dd/MM/yyyy`. */
  readonly dateFormat?: string;
  readonly decimal?: '.' | ',';
}

export interface FileAttribute extends ValueType {
  readonly name: string;
  /** The type came from a file, not from a person: an Integer then refuses a leading zero or `+`. */
  readonly typeInferred: boolean;
}

export interface ReadRequest {
  readonly path: string;
  /** The file's name in messages. */
  readonly fileName: string;
  readonly options: ReadOptions;
  /** The attributes of the table that the file goes into. Without them, names and types come from the file. */
  readonly attributes?: readonly FileAttribute[];
  /** Attributes that Millrace generates: with `attributes`, a column of such a name is ignored. */
  readonly generatedNames?: readonly string[];
  readonly signal?: AbortSignal;
  readonly onProgress?: (fractionRead: number) => void;
}

export interface Load {
  /** The request's attributes in their own order, or the inferred ones in the file's. */
  readonly attributes: readonly FileAttribute[];
  /** Whole rows in the text format of `COPY`: the record's line in the file, then a value for each attribute. */
  readonly rows: AsyncIterable<string | Buffer>;
}

export interface ReadOutcome<Loaded> {
  readonly loaded: Loaded;
  readonly records: number;
  /** The lines of the first and last records; 1 and 0 where there are none. */
  readonly firstLine: number;
  readonly lastLine: number;
  /** What was worked out or passed over (encoding, separator, title lines), in the user's words, for the log. */
  readonly notes: readonly string[];
  /** What was loaded as it stood, but may make later results wrong. */
  readonly warnings: readonly string[];
}

/**
 * Reads a file and hands its records to `load`. Types are guessed from the first records and checked on all, so `rows`
 * may throw part-way: `load` must then undo what it did and let the error through, and it may be called again.
 */
export type TableReader = <Loaded>(
  request: ReadRequest,
  load: (load: Load) => Promise<Loaded>,
) => Promise<ReadOutcome<Loaded>>;
