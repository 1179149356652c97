import Handlebars from 'handlebars';
import { UID, type Attribute, type Table } from '../engine/model.js';
import type { Definitions } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import type { TextRow } from '../platform/database/database.js';
import { may } from '../platform/permissions.js';
import { counted } from '../platform/wording.js';
import { filePath, linkTo, type FileKey } from './addresses.js';
import { countFiles } from './file-records.js';

const escape = Handlebars.escapeExpression;

/** Writes a whole cell of the grid, or gives null for a value that is shown as any other. */
export type FileCell = (value: string) => string | null;

/** The grid's cells for the columns that show files or links, by column. The first thing in each is its value, to copy or edit. */
export async function fileCells(
  context: Context,
  { system: { systemUrl } }: Definitions,
  table: Table,
  attributes: readonly Pick<Attribute, 'id' | 'type' | 'holds' | 'fileTableId' | 'display'>[],
  records: readonly { readonly values: TextRow }[],
): Promise<(FileCell | null)[]> {
  const cells: (FileCell | null)[] = [];
  for (const [at, { id, type, holds, fileTableId, display = 'text' }] of attributes.entries()) {
    const tableId = id === UID.id && table.holdsFiles ? table.id : type === 'integer' && fileTableId;
    if (tableId && !may(context.actor, 'view', tableId)) cells.push(null);
    else if (tableId && holds === 'files') {
      const counts = await countFiles(
        context,
        tableId,
        records.flatMap(({ values }) => values[at] ?? []),
      );
      cells.push((value) => folderCell(tableId, value, counts.get(value) ?? 0));
    } else if (tableId) cells.push((uid) => thumbnailCell(uid, { tableId, uid }));
    else
      cells.push(
        display === 'text' ? null : (value): string | null => linkCell(value, systemUrl, display === 'preview'),
      );
  }
  return cells;
}

function hidden(value: string): string {
  return `<span class="visually-hidden">${escape(value)}</span>`;
}

function thumbnailCell(value: string, file: FileKey): string {
  const image = `<img src="${escape(filePath(file, 'thumbnail'))}" alt="File ${escape(String(file.uid))}" loading="lazy">`;
  const address = escape(`/tables/${file.tableId}/records/${file.uid}`);
  return `<td class="file-cell" title="UID ${escape(String(file.uid))}">${hidden(value)}<a href="${address}" tabindex="-1">${image}</a></td>`;
}

function folderCell(tableId: number, value: string, files: number): string {
  const link = `<a href="/tables/${tableId}/files?folder=${escape(value)}" tabindex="-1">${counted(files, 'file')}</a>`;
  return `<td class="file-cell" title="Folder Id ${escape(value)}">${hidden(value)}${link}</td>`;
}

function linkCell(value: string, systemUrl: string | null, previews: boolean): string | null {
  const link = linkTo(value, systemUrl);
  if (!link) return null;
  if (previews && link.file) return thumbnailCell(value, link.file);
  return `<td class="link-cell"><a href="${escape(link.href)}" target="_blank" rel="noopener noreferrer" tabindex="-1">${escape(value)}</a></td>`;
}
