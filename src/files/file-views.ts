import { previewTable, type Preview } from '../formats/preview-table.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import type { Actor } from '../platform/context.js';
import { sizeInWords, tooLarge } from '../platform/files/receive-file.js';
import { may } from '../platform/permissions.js';
import { NotFoundError } from '../platform/user-error.js';
import { contentPath, filePath } from './addresses.js';
import type { FileRecord } from './file-records.js';
import type { OpenFile } from './files.service.js';
import { DELIMITED, PDF, PICTURES } from './media-type.js';

const COLUMNS_SHOWN = 30;

/** What `files/zone` needs to take files. Null for someone who may not upload. */
export function dropZone({ system }: Definitions, table: TableDefinition, actor: Actor): object | null {
  if (!actor.privileges.includes('edit') || !may(actor, 'change', table)) return null;
  const mostBytes = system.maxUploadMegabytes * 1024 ** 2;
  const { name, enabled } = table;
  return { name, enabled, mostBytes, most: sizeInWords(mostBytes), tooLarge: tooLarge(mostBytes) };
}

export function tileView(file: FileRecord): object {
  const { tableId, uid, name, label, folderId } = file;
  return {
    ...{ tableId, uid, name, label, folderId },
    size: sizeInWords(file.kilobytes * 1024),
    content: contentPath(file, file.originalName),
    thumbnail: filePath(file, 'thumbnail'),
    deletion: filePath(file, 'delete'),
  };
}

export async function displayView(file: OpenFile): Promise<object> {
  return {
    ...tileView(file),
    size: sizeInWords(file.size),
    // One with no thumbnail is damaged or enormous.
    isPicture: file.thumbnail !== null && PICTURES.includes(file.mediaType),
    isPdf: file.mediaType === PDF,
    sample: DELIMITED.includes(file.mediaType) && (await firstRows(file)),
  };
}

/** As an import would read them. Null where it could not. */
async function firstRows({ store, key, originalName }: OpenFile): Promise<object | null> {
  const read = (path: string): Promise<Preview> => previewTable({ path, fileName: originalName, options: {} });
  const preview = await store.withLocalPath(key, read).catch((error: unknown) => {
    if (error instanceof NotFoundError) return null;
    throw error;
  });
  if (!preview?.rows.length) return null;
  return {
    names: preview.columns.slice(0, COLUMNS_SHOWN).map(({ name }) => name),
    rows: preview.rows.map(({ cells }) => cells.slice(0, COLUMNS_SHOWN).map(({ text }) => text)),
  };
}
