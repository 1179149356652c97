import { recordAddress } from '../../changes/addresses.js';
import { writeSeen } from '../../changes/posted-save.js';
import { UID } from '../../engine/model.js';
import type { Field } from '../../engine/reading/fields.js';
import type { Row } from '../../engine/reading/page.js';
import { showing } from '../../engine/reading/shown.js';
import { filePath, linkTo } from '../../files/addresses.js';
import { classesOf } from '../../records/cells.js';
import type { OpenScreen } from '../../records/screen-parts.js';

/** What `view/card-value` shows. */
interface Value {
  readonly text: string | null;
  /** Within the portal. */
  readonly address?: string;
  readonly link?: string;
  readonly thumbnail?: string;
}

/** What `view/cards` shows: the first attribute is each card's title, and opens its record. */
export function cardsView(open: OpenScreen, rows: readonly Row[], ticks: boolean): object {
  const { shown, table, screen } = open.reading;
  const writers = shown.map((field) => writerOf(open, field));
  const cards = rows.map((row) => {
    const [title, ...facts] = shown.map((field, at) => ({
      ...writers[at]?.(row, at),
      label: field.label,
      classes: classesOf(row.styles, field.attribute.id),
    }));
    const isActive = row.state === 'active';
    return {
      ...{ title, facts },
      address: recordAddress(table.id, row.uid, screen.viewId),
      classes: isActive ? classesOf(row.styles, null) : 'rule-grey',
      state: isActive ? row.isOverwritten && 'Overwritten' : row.state === 'marker' ? 'Deleted' : 'Superseded',
      seen: ticks && isActive && writeSeen(row),
    };
  });
  return { cards };
}

function writerOf({ model, reading }: OpenScreen, field: Field): (row: Row, at: number) => Value {
  const { attribute, column, refersTo, link } = field;
  const show = showing(field.type, model.system, field.format);
  const display = column.display ?? attribute.display ?? 'text';
  const filesId =
    attribute.id === UID.id && !link && reading.table.holdsFiles ? reading.table.id : attribute.fileTableId;
  return ({ values, names }, at) => {
    const [value, target] = [values[at], names[at]];
    if (value == null) return { text: null };
    if (target) return { text: target.name, address: `/tables/${refersTo?.target.id}/records/${target.uid}` };
    if (filesId && attribute.holds === 'files')
      return { text: 'Files', address: `/tables/${filesId}/files?folder=${value}` };
    const linked = display === 'text' ? null : linkTo(value, model.system.systemUrl);
    const file = filesId ? { tableId: filesId, uid: value } : display === 'preview' && linked?.file;
    if (!file) return { text: show(value), link: linked?.href };
    const address = `/tables/${file.tableId}/records/${file.uid}`;
    return { address, text: `File ${file.uid}`, thumbnail: filePath(file, 'thumbnail') };
  };
}
