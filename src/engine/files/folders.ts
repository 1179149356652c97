import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { column, segmentTable } from '../storage/physical.js';
import { storedTable, type StoredTable } from '../storage/stored-table.js';
import { FILE } from './file-attributes.js';

/** For a new file table. Its records only ever arrive by hand, so they are all in its shared segment. */
export async function indexFolders(db: Database, tableId: number): Promise<void> {
  const { sharedSegmentId } = await storedTable(db, tableId);
  await db.execute(sql`create index on ${segmentTable(sharedSegmentId)} (${column(FILE.folderId.id)})`);
}

/** One that has never been given out, and that no one has typed. The caller holds the table's lock. */
export async function newFolderId(db: Database, { sharedSegmentId }: StoredTable): Promise<string> {
  for (;;) {
    const [free] = await db.rows<{ id: string }>(sql`
      select id::text from nextval('millrace.folder_id') drawn (id)
      where not exists (select from ${segmentTable(sharedSegmentId)} where ${column(FILE.folderId.id)} = id)`);
    if (free) return free.id;
  }
}
