import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import type { StoredFile } from '../platform/files/file-store.js';
import { sql, type Sql } from '../platform/sql.js';
import type { ImportChoices } from './import-request.js';

/** A file that has been uploaded and not yet imported, with what its owner has chosen so far. */
export interface Upload {
  readonly id: number;
  readonly fileName: string;
  readonly file: StoredFile;
  readonly choices: ImportChoices;
  /** Its import, which is under way or has failed. */
  readonly activityId: number | null;
}

const COLUMNS = sql`id, file_name as "fileName", file, choices, activity_id as "activityId"`;

export function insertUpload({ db, actor }: Context, upload: Omit<Upload, 'id' | 'activityId'>): Promise<Upload> {
  return db.row<Upload>(sql`
    insert into millrace.upload (actor_id, file_name, file, choices)
    values (${actor.id}, ${upload.fileName}, ${JSON.stringify(upload.file)}, ${JSON.stringify(upload.choices)})
    returning ${COLUMNS}`);
}

/** In a transaction they stay locked, so that a double click cannot import one twice. */
export function uploadsWhere(db: Database, condition: Sql): Promise<Upload[]> {
  return db.rows<Upload>(sql`select ${COLUMNS} from millrace.upload where ${condition} order by id for update`);
}

export async function saveUpload(db: Database, { id, choices, activityId }: Upload): Promise<void> {
  await db.execute(sql`
    update millrace.upload set choices = ${JSON.stringify(choices)}, activity_id = ${activityId}, touched_at = now()
    where id = ${id}`);
}

export async function deleteUpload(db: Database, id: number): Promise<void> {
  await db.execute(sql`delete from millrace.upload where id = ${id}`);
}
