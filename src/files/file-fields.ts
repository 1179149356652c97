import type { Attribute, Table } from '../engine/model.js';
import type { Definitions } from '../model/definitions.js';
import type { Actor } from '../platform/context.js';
import { may } from '../platform/permissions.js';
import { linkTo } from './addresses.js';
import { dropZone } from './file-views.js';

/** What a record's form adds to a field that holds files or a web address: a `widget`, a `link`, or neither. */
export function fileField(
  { model, actor }: { model: Definitions; actor: Actor },
  { id, name, type, holds, fileTableId, display = 'text' }: Attribute,
  value: string | null | undefined,
  isEditable: boolean,
): object {
  const files = type === 'integer' && fileTableId && model.tables.get(fileTableId);
  if (files && may(actor, 'view', files)) {
    const widget = {
      name,
      tableId: files.id,
      many: holds === 'files',
      value: /^\d{1,15}$/.test(value ?? '') ? value : null,
      input: isEditable && `value-${id}`,
      zone: isEditable && dropZone(model, files, actor),
    };
    return { widget };
  }
  const link = display !== 'text' && value ? linkTo(value, model.system.systemUrl) : null;
  const previewed = display === 'preview' && link?.file;
  return { link: link?.href, preview: previewed && { name, tableId: previewed.tableId, value: previewed.uid } };
}

/** The File Display at the top of a file's own record. */
export function ownFile({ id, holdsFiles }: Table, uid: number): object | undefined {
  return holdsFiles && { name: 'File', tableId: id, value: uid };
}
