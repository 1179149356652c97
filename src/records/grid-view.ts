import Handlebars from 'handlebars';
import { recordAddress } from '../changes/addresses.js';
import { editingView, isForUsers, typeLabel, type EditingView } from '../changes/editing-view.js';
import { UID } from '../engine/model.js';
import { having } from '../engine/reading/exact.js';
import type { Field } from '../engine/reading/fields.js';
import type { Page, Row } from '../engine/reading/page.js';
import type { Reading } from '../engine/reading/reading.js';
import { showing } from '../engine/reading/shown.js';
import { fileCells } from '../files/file-cells.js';
import { isNumber, isText } from '../platform/value-type.js';
import { isFigure, rowsHtml } from './cells.js';
import { gridAddress, screenPath, type GridState } from './grid-state.js';
import type { OpenScreen } from './screen-parts.js';

export interface GridView {
  readonly columns: readonly object[];
  readonly rows: string;
  readonly editing: object | null;
  readonly ticks: boolean;
  /** Where the totals are fetched from, if they are shown. */
  readonly totals: string | false;
}

/** What `records/grid` shows of a page. */
export async function gridView(open: OpenScreen, page: Page, hasButtons: boolean): Promise<GridView> {
  const { context, model, reading, state } = open;
  const { table, screen, shown, grouped, pinned } = reading;
  const path = screenPath(screen);
  const { range = screen.range } = state;
  const showsActive = !pinned.history && typeof range !== 'object' && !grouped && !state.asOf;
  const editing = showsActive ? editingOf(reading) : null;
  const ticks = showsActive && (hasButtons || (editing?.deletesRecords ?? false));
  const special = await fileCells(context, model, table, shown.map(fileColumn), page.rows);
  const addressOf = grouped
    ? (row: Row): string => Handlebars.escapeExpression(groupAddress(open, row))
    : ({ uid }: Row): string => recordAddress(table.id, uid, screen.viewId);
  return {
    columns: shown.map((field, at) => ({ ...columnView(open, field), number: isFigure(field, special[at]) })),
    rows: rowsHtml(reading, page, { fileCells: special, ticks, addressOf }),
    editing: editing && { ...editing, range },
    ticks,
    totals:
      (state.totals ?? screen.totals ?? false) &&
      page.rows.length > 0 &&
      gridAddress(`${path}/totals`, { ...state, page: undefined }),
  };
}

/** An aggregate of files is a number, and another table's UID is not this one's. */
function fileColumn({ attribute, aggregate, link, type, column }: Field): Parameters<typeof fileCells>[3][number] {
  if (aggregate || (link && attribute.id === UID.id)) return { id: -1, type: type.type };
  return { ...attribute, display: column.display ?? attribute.display };
}

function editingOf({ model, table, context, shown }: Reading): EditingView | null {
  const editing = editingView(
    model,
    table,
    context.actor,
    shown.map(({ attribute }) => attribute),
  );
  const columns = editing?.columns.map((column, at) => {
    const { label, link, type } = shown[at] as Field;
    if (link)
      return { ...column, id: -1, name: label, fixed: `${label} belongs to ${link.target.name}. Change it there.` };
    const choices = isNumber(type.type)
      ? column.choices.map(showing({ type: type.type }, model.system))
      : column.choices;
    return { ...column, name: label, choices };
  });
  return editing && columns ? { ...editing, columns } : null;
}

function groupAddress({ reading: { shown, screen }, state }: OpenScreen, { values }: Row): string {
  const conditions = shown.flatMap((field, at) => (field.aggregate ? [] : having(field, values[at] ?? null)));
  return gridAddress(screenPath(screen), {
    ...state,
    ...{ page: undefined, sort: undefined, hidden: undefined, ungrouped: true },
    conditions: [...(state.conditions ?? []), ...conditions],
  });
}

/** A click goes from unsorted to ascending, to descending, and back. With Shift, the other sorted columns stay. */
function columnView({ reading, state }: OpenScreen, field: Field): object {
  const { table, screen, choices, marks, fields } = reading;
  const { key, label, attribute, aggregate, link, column } = field;
  const path = screenPath(screen);
  const sort = reading.sort.flatMap((each) =>
    fields.some((shown) => shown.key === each.field.key) ? { key: each.field.key, descending: each.descending } : [],
  );
  const rank = sort.findIndex((each) => each.key === key);
  const sorted = sort[rank];
  // A view's own order cannot be taken off, so from descending it turns round.
  const next = sorted?.descending && state.sort ? [] : [{ key, descending: sorted?.descending === false }];
  const sortedBy = (keys: GridState['sort']): string => gridAddress(path, { ...state, page: undefined, sort: keys });
  const isOwn = !aggregate && !link && !field.period;
  const address = sortedBy(next);
  return {
    key,
    name: label,
    width: state.widths?.[key] ?? column.width,
    tracedId: isOwn && String(attribute.id),
    primaryKey: isOwn && attribute.primaryKey,
    generated: isOwn && attribute.id === UID.id && !table.holdsFiles,
    type: typeOf(reading, field, isOwn),
    order: sorted && (sorted.descending ? 'descending' : 'ascending'),
    rank: sorted && sort.length > 1 && rank + 1,
    address,
    alsoAddress: sort.length === 0 ? address : sortedBy(sorted ? sort.toSpliced(rank, 1, ...next) : [...sort, ...next]),
    quickFilter: choices.quickFilters?.[key] ?? '',
    hasDefault: Boolean(column.quickFilter),
    hint: isText(field.type.type) || field.name ? 'text, =exact, !without, null' : '=x, >x, <x, a..b, !x, null',
    problem: marks.find(({ on, name }) => on === 'quickFilter' && name === key)?.message,
  };
}

function typeOf({ context, model, screen }: Reading, { refersTo, attribute, type }: Field, isOwn: boolean): string {
  const { timeZone } = model.system;
  if (isForUsers(context.actor, screen.viewId)) return type.type === 'datetime' ? timeZone : '';
  return refersTo?.target.name ?? typeLabel(isOwn ? attribute : { type: type.type, kept: false }, timeZone);
}
