import { binaryCopy, withLastCell } from '../../formats/binary-rows.js';
import { sql, type Sql } from '../../platform/sql.js';

/** One of the formats of `COPY`. Files are read into the binary one, and databases give text. */
export interface RowFormat {
  readonly name: Sql;
  withLastCell(rows: Buffer, cell: number): Buffer;
  /** All that one `COPY` is sent. */
  framed(rows: Buffer): Chunks;
}

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export const BINARY_ROWS: RowFormat = {
  name: sql`binary`,
  withLastCell,
  framed: (rows) => binaryCopy([rows]),
};

/** A line feed inside a value is escaped, so each one ends a row. */
export const TEXT_ROWS: RowFormat = {
  name: sql`text`,
  withLastCell: (rows, cell) => Buffer.from(rows.toString('latin1').replaceAll('\n', `\t${cell}\n`), 'latin1'),
  framed: (rows) => [rows],
};
