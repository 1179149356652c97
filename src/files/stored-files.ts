import { posix } from 'node:path';
import { segmentTable } from '../engine/storage/physical.js';
import type { Database } from '../platform/database/database.js';
import { dataFiles, placeOf } from '../platform/files/data-files.js';
import type { FileStore } from '../platform/files/file-store.js';
import { FolderStore } from '../platform/files/folder-store.js';
import type { Settings } from '../platform/settings.js';
import { sql, type Sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';

const TABLES_DIRECTORY = 'tables';

/** Far longer than any upload may take. */
const ABANDONED = sql`interval '1 day'`;

/** Where a file was put. Each keeps its own, so that changing a location loses none. */
export interface Place {
  /** The upload location of the time. Null is the installation's own store, wherever that now is. */
  readonly root: string | null;
  readonly key: string;
}

export interface Content {
  readonly size: number;
  readonly hash: string;
  readonly thumbnail: Buffer | null;
}

/** For a record's Path. */
export function directoryOf(settings: Settings, { root, key }: Place): string {
  return posix.dirname(root === null ? placeOf(settings, `${TABLES_DIRECTORY}/${key}`) : posix.join(root, key));
}

export function storeAt(settings: Settings, root: string | null): FileStore {
  return root === null ? dataFiles(settings, TABLES_DIRECTORY) : new FolderStore(root);
}

/** Comes before the first byte is written, so that what a crash leaves can be found. `db` is the pool. */
export async function noteBegun(db: Database, tableId: number, { root, key }: Place): Promise<void> {
  await db.execute(sql`insert into millrace.stored_file (key, root, table_id) values (${key}, ${root}, ${tableId})`);
}

/** In the transaction that adds its record. */
export async function noteStored(db: Database, { key }: Place, uid: number, content: Content): Promise<void> {
  const noted = await db.execute(sql`
    update millrace.stored_file set uid = ${uid}, size = ${content.size}, hash = ${content.hash},
      thumbnail = decode(${content.thumbnail?.toString('base64') ?? null}, 'base64')
    where key = ${key}`);
  if (noted === 0) throw new UserError('The upload took more than a day, and has been removed.');
}

export async function storedFile(db: Database, tableId: number, uid: number): Promise<(Place & Content) | undefined> {
  const [found] = await db.rows<Place & Content>(sql`
    select root, key, size::float8 as size, hash, thumbnail from millrace.stored_file
    where table_id = ${tableId} and uid = ${uid}`);
  return found;
}

/** Removes the file unless its record was added after all, as when only the answer to a commit was lost. */
export async function abandon(db: Database, settings: Settings, { key }: Place): Promise<void> {
  await removeWhere(db, settings, sql`key = ${key} and uid is null`);
}

/**
 * Removes the files that no stored version of a record refers to, be it superseded or rolled back, and those whose
 * upload never ended. It lists no folder, so it cannot touch a file that Millrace did not write. Gives their number.
 */
export async function removeUnreferencedUploads(db: Database, settings: Settings): Promise<number> {
  let removed = await removeWhere(
    db,
    settings,
    sql`uid is null and begun_at < now() - ${ABANDONED} or not exists (select from millrace.stored_table where id = table_id)`,
  );
  const tables = await db.rows<{ id: number; segmentId: number }>(
    sql`select id, shared_segment_id as "segmentId" from millrace.file_table join millrace.stored_table using (id)`,
  );
  for (const { id, segmentId } of tables) {
    const hasVersion = sql`exists (select from ${segmentTable(segmentId)} where _uid = uid)`;
    removed += await removeWhere(db, settings, sql`table_id = ${id} and uid is not null and not ${hasVersion}`);
  }
  return removed;
}

/** A file that cannot be removed now keeps its row, and is tried again next time. */
async function removeWhere(db: Database, settings: Settings, condition: Sql): Promise<number> {
  let removed = 0;
  for (const { root, key } of await db.rows<Place>(
    sql`select root, key from millrace.stored_file where ${condition}`,
  )) {
    const isGone = await storeAt(settings, root)
      .remove(key)
      .then(
        () => true,
        () => false,
      );
    if (isGone) removed += await db.execute(sql`delete from millrace.stored_file where key = ${key}`);
  }
  return removed;
}
