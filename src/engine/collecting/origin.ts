import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';

export interface FileLine {
  /** Its entry in the file ledger. */
  readonly id: number;
  /** Under the Import Location, or a managed file's name. */
  readonly path: string;
  /** Its path inside an archive, or empty. */
  readonly entry: string;
  readonly line: number;
}

export interface FileRead extends Pick<FileLine, 'path' | 'entry'> {
  readonly records: number;
}

interface Reading {
  readonly recordsetId: number;
  readonly collectorId: number;
}

/** Those that a recordset's pull pipes took from a File Collector, in order. */
export function filesRead(db: Database, read: Reading): Promise<FileRead[]> {
  return db.rows<FileRead>(sql`
    select path, entry, records::float8 from millrace.collected_file
    where recordset_id = ${read.recordsetId} and collector_id = ${read.collectorId} and not isempty(places) order by places`);
}

/** The file and line of the record that stood in this place on a recordset's pull pipe from a File Collector. */
export async function fileLineAt(db: Database, read: Reading, place: number): Promise<FileLine | undefined> {
  const [found] = await db.rows<FileLine>(sql`
    select id, path, entry, (${place} - lower(places) + 1)::float8 as line from millrace.collected_file
    where recordset_id = ${read.recordsetId} and collector_id = ${read.collectorId} and places @> ${place}::bigint`);
  return found;
}
