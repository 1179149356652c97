import { FILE } from '../engine/files/file-attributes.js';
import { UID, type Attribute } from '../engine/model.js';
import { arrayText } from '../engine/changes/listed.js';
import { column } from '../engine/storage/physical.js';
import { pin } from '../engine/storage/pin.js';
import { recordsSql } from '../engine/storage/records.js';
import { tableWithId, type Definitions, type TableDefinition } from '../model/definitions.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { requirePermission } from '../platform/permissions.js';
import { NOTHING, sql, type Sql } from '../platform/sql.js';
import { NotFoundError } from '../platform/user-error.js';

/** An active record of a file table. */
export interface FileRecord {
  readonly tableId: number;
  readonly uid: number;
  readonly version: number;
  /** Its Name, or without one its Original File Name. */
  readonly name: string;
  readonly originalName: string;
  readonly label: string | null;
  readonly extension: string | null;
  readonly mediaType: string;
  readonly kilobytes: number;
  readonly folderId: string | null;
}

export interface FileChoice {
  readonly uid?: number;
  readonly folderId?: string;
  /** Only those with a lower UID. */
  readonly before?: number;
}

export function fileTableIn(model: Definitions, tableId: number): TableDefinition {
  const table = tableWithId(model, tableId);
  if (!table.holdsFiles) throw new NotFoundError(`${table.name} is not a file table.`);
  return table;
}

function of({ id }: Attribute): Sql {
  return column(id);
}

async function activeFiles(context: Context, tableId: number): Promise<Sql> {
  requirePrivilege(context, 'view');
  requirePermission(context, 'view', tableId);
  return recordsSql(await pin(context.db, tableId, 'all'), [UID, ...Object.values(FILE)]);
}

/** Newest first. */
export async function fileRecords(
  context: Context,
  tableId: number,
  choice: FileChoice,
  most: number,
): Promise<FileRecord[]> {
  const { uid, folderId, before } = choice;
  return context.db.rows<FileRecord>(sql`
    select ${tableId} as "tableId", ${of(UID)}::float8 as uid, _version::float8 as version,
      coalesce(${of(FILE.name)}, ${of(FILE.originalName)}) as name, ${of(FILE.originalName)} as "originalName",
      ${of(FILE.label)} as label, ${of(FILE.extension)} as extension, ${of(FILE.mimeType)} as "mediaType",
      ${of(FILE.size)}::float8 as kilobytes, ${of(FILE.folderId)}::text as "folderId"
    from (${await activeFiles(context, tableId)}) files
    where ${uid === undefined ? true : sql`${of(UID)} = ${uid}`}
      ${folderId === undefined ? NOTHING : sql`and ${of(FILE.folderId)} = ${folderId}::bigint`}
      ${before === undefined ? NOTHING : sql`and ${of(UID)} < ${before}`}
    order by ${of(UID)} desc limit ${most}`);
}

/** How many files each of the folders holds. An empty one is left out. */
export async function countFiles(context: Context, tableId: number, folderIds: string[]): Promise<Map<string, number>> {
  const rows = await context.db.rows<{ id: string; files: number }>(sql`
    select ${of(FILE.folderId)}::text as id, count(*)::integer as files from (${await activeFiles(context, tableId)}) files
    where ${of(FILE.folderId)} = any (${arrayText(folderIds)}::bigint[]) group by ${of(FILE.folderId)}`);
  return new Map(rows.map(({ id, files }) => [id, files]));
}
