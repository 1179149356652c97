import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from '../platform/database/database.js';
import { dataFiles, scratchFolder } from '../platform/files/data-files.js';
import type { Settings } from '../platform/settings.js';
import { sql } from '../platform/sql.js';
import { IMPORTS_DIRECTORY } from './import-files.js';

/** Long enough for someone to come back to an upload, and for any import that is under way to end. */
const KEPT_MS = 24 * 60 * 60 * 1000;

/** Removes the uploads that nobody has come back to. It is one quick statement when there are none. */
export async function removeOldUploads(db: Database, settings: Settings): Promise<void> {
  const removed = await db.rows<{ key: string }>(sql`
    delete from millrace.upload where touched_at < ${new Date(Date.now() - KEPT_MS).toISOString()}
      and not exists (select from millrace.activity where id = activity_id and finished_at is null)
    returning file ->> 'key' as key`);
  for (const { key } of removed) await dataFiles(settings).remove(key);
}

/** Removes the imports' files that nothing refers to any more, and gives their number. `db` is the pool. */
export async function removeUnreferencedFiles(db: Database, settings: Settings): Promise<number> {
  const before = new Date(Date.now() - KEPT_MS);
  const rows = await db.rows<{ key: string }>(sql`
    select unnest(array[original_key, rejected_key]) as key
    from millrace.import_file join millrace.recordset r on r.id = recordset_id where r.deleted_at is null
    union all select file ->> 'key' from millrace.upload`);
  const referenced = new Set(rows.map(({ key }) => key));
  const store = dataFiles(settings);
  let removed = 0;
  for await (const key of store.list(IMPORTS_DIRECTORY, before)) {
    if (referenced.has(key)) continue;
    await store.remove(key);
    removed++;
  }
  await removeOldScratch(scratchFolder(settings), before);
  return removed;
}

/** What a process was unpacking or fetching when it died. */
async function removeOldScratch(folder: string, before: Date): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const found = await stat(join(folder, name)).catch(() => null);
    if (found && found.mtime < before) await rm(join(folder, name), { recursive: true, force: true });
  }
}
