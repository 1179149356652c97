import type { Database } from '../platform/database/database.js';
import type { FileStore } from '../platform/files/file-store.js';
import { dataFiles } from '../platform/files/data-files.js';
import type { Settings } from '../platform/settings.js';
import { sql } from '../platform/sql.js';
import { storeAt, type Place } from './stored-files.js';

/** A file that the database refers to. */
export interface KeptFile extends Place {
  /** `tables` is file tables' files. `data` is imports' originals and rejected rows, uploads and managed files. */
  readonly area: 'data' | 'tables';
  readonly hash: string | null;
  /** An upload that has not been imported, which its owner may discard at any moment. */
  readonly isPassing: boolean;
}

export function keptFiles(db: Database): Promise<KeptFile[]> {
  return db.rows<KeptFile>(sql`
    with imported as (
      select file.* from millrace.import_file file join millrace.recordset r on r.id = recordset_id where r.deleted_at is null
    )
    select distinct on (area, key) area, root, key, hash, passing as "isPassing" from (
      select 'tables', root, key, hash, false from millrace.stored_file where uid is not null
      union all select 'data', null, key, hash, false from millrace.managed_file
      union all select 'data', null, original_key, null, false from imported
      union all select 'data', null, rejected_key, null, false from imported where rejected_key is not null
      union all select 'data', null, file ->> 'key', file ->> 'hash', true from millrace.upload
    ) kept (area, root, key, hash, passing) order by area, key, passing`);
}

export function storeOf(settings: Settings, { area, root }: Pick<KeptFile, 'area' | 'root'>): FileStore {
  return area === 'tables' ? storeAt(settings, root) : dataFiles(settings);
}
