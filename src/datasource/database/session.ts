import type { Secret } from '../../platform/secrets/secret.js';
import type { ScalarType, ValueType } from '../../platform/value-type.js';

export type Dialect = 'postgresql' | 'mysql';

/** `verify` checks the server's certificate and name; `encrypt` takes any certificate. */
export type TlsMode = 'verify' | 'encrypt' | 'off';

export interface DatabaseTarget {
  /** The datasource's, for messages. */
  readonly name: string;
  readonly dialect: Dialect;
  readonly host: string;
  readonly port: number;
  readonly database: string;
  readonly userName: string;
  readonly password: Secret | null;
  readonly tls: TlsMode;
  /** PEM, trusted in place of the well-known authorities. */
  readonly certificate: string | null;
  /** The zone of the times that the server stores without one. */
  readonly timeZone: string;
  /** How long the server may stay silent. */
  readonly timeoutSeconds: number;
}

/** As PostgreSQL writes it: `t`, `2026-03-31`, `2026-03-31 17:05:00.5+00`. */
export type Text = string | null;

export interface Parameter {
  readonly type: ScalarType;
  /** A list expands to one parameter for each element, with commas between. */
  readonly value: Text | readonly Text[];
}

/** `text` has one more piece than there are parameters, which stand between the pieces. */
export interface Statement {
  readonly text: readonly string[];
  readonly parameters: readonly Parameter[];
}

/** A type with no counterpart comes as a Bigstring, and binary data as hexadecimal text. */
export interface SourceColumn extends ValueType {
  readonly name: string;
}

export interface ReadOptions {
  /** The most rows to give. */
  readonly limit?: number;
  /** The first row's number. 1 unless given. */
  readonly firstPosition?: number;
}

export interface Reading {
  readonly columns: readonly SourceColumn[];
  /** In the text format of `COPY`, each row led by its number. A chunk may end inside a row. */
  readonly rows: AsyncIterable<Buffer>;
}

/** One statement for each row. */
export interface Writing {
  readonly text: readonly string[];
  /** A list's cell is a JSON array of texts. */
  readonly parameters: readonly { readonly type: ScalarType; readonly isList: boolean }[];
  /** In the text format of `COPY`: a cell for each parameter, with Datetimes in the target's time zone. */
  readonly rows: AsyncIterable<Buffer>;
}

/** One connection, which does one thing at a time. After a failure it is of no more use. */
export interface DatabaseSession {
  /** Such as "PostgreSQL 15.4". */
  version(): Promise<string>;
  /** In a read-only transaction. `consume` must read the rows to their end, unless it throws. */
  read<T>(statement: Statement, consume: (reading: Reading) => Promise<T>, options?: ReadOptions): Promise<T>;
  /** All or nothing. It gives the number of rows that the server says were changed. */
  write(writing: Writing): Promise<number>;
}

export interface OpenSession extends DatabaseSession {
  close(): Promise<void>;
  /** Drops the connection, and asks the server to stop what it was doing. */
  abandon(): Promise<void>;
}
