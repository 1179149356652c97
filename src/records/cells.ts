import Handlebars from 'handlebars';
import { writeSeen } from '../changes/posted-save.js';
import type { Field } from '../engine/reading/fields.js';
import type { Page, Row } from '../engine/reading/page.js';
import type { Reading } from '../engine/reading/reading.js';
import type { FormattingRule } from '../engine/reading/screen.js';
import { showing } from '../engine/reading/shown.js';
import type { Target } from '../engine/relations/targets.js';
import type { FileCell } from '../files/file-cells.js';
import { isNumber, isText, type ValueType } from '../platform/value-type.js';
import { formatCount } from '../platform/wording.js';

/** Longer text is cut by the style sheet, and shown whole while its cell has the focus. */
const SHORT_TEXT = 48;
const MOST_PADDED_PLACES = 6;
const NULL_CELL = '<td class="null">null</td>';
const NULL_NUMBER_CELL = '<td class="null number">null</td>';

const STATE_LABELS = {
  active: '',
  superseded: '<span class="row-state">Superseded</span>',
  marker: '<span class="row-state">Deleted</span>',
};

const OVERWRITTEN_LABEL = '<span class="row-state level-warning">Overwritten</span>';

const escape = Handlebars.escapeExpression;

type CellWriter = (value: string, target?: Target) => string;

export interface RowOptions {
  /** By column, for those that show files or links. */
  readonly fileCells: readonly (FileCell | null)[];
  readonly ticks: boolean;
  /** Where a row's number leads. */
  readonly addressOf: (row: Row) => string;
}

/** Whether its cells are right-aligned. */
export function isFigure({ type, refersTo }: Field, fileCell?: FileCell | null): boolean {
  return isNumber(type.type) && !refersTo && !fileCell;
}

/** The grid's rows as HTML. A template would cost several calls for each of thousands of cells. */
export function rowsHtml(reading: Reading, { rows, firstRow }: Page, options: RowOptions): string {
  const { fileCells, ticks, addressOf } = options;
  const writers = reading.shown.map((field, at) => {
    const [plain, special] = [cellWriter(reading, field, aligned(field.type, rows, at)), fileCells[at]];
    return {
      id: field.attribute.id,
      write: special ? (value: string): string => special(value) ?? plain(value) : plain,
      absent: isFigure(field, special) ? NULL_NUMBER_CELL : NULL_CELL,
    };
  });
  const hint = reading.grouped ? "Open the group's records" : 'Open the record and its History';
  let html = '';
  rows.forEach((row, position) => {
    const { state, values, names, styles } = row;
    const number = formatCount(firstRow + position);
    const isRecord = state === 'active' && !reading.grouped;
    const classes = state === 'active' ? classesOf(styles, null) : state;
    const version = isRecord
      ? ` data-seen="${writeSeen(row)}"`
      : reading.grouped
        ? ''
        : ` data-version="${row.version}"`;
    html += `<tr${classes && ` class="${classes}"`}${version}><th scope="row">`;
    if (ticks && isRecord)
      html += `<input type="checkbox" class="tick" tabindex="-1" aria-label="Select row ${number}">`;
    if (row.isOverwritten) html += OVERWRITTEN_LABEL;
    html += `${STATE_LABELS[state]}<a href="${addressOf(row)}" tabindex="-1" title="${hint}">${number}</a></th>`;
    writers.forEach(({ id, write, absent }, column) => {
      const value = values[column];
      const cell = value == null ? absent : write(value, names[column]);
      html += styles.length > 0 && state === 'active' ? styled(cell, classesOf(styles, id)) : cell;
    });
    html += '</tr>';
  });
  return html;
}

/** Of two rules that both give a colour, the first wins. */
export function classesOf(rules: readonly FormattingRule[], attributeId: number | null): string {
  const styles = rules.flatMap((rule) => (rule.attributeId === attributeId ? rule.style : []));
  const isColour = (style: string): boolean => !['bold', 'italic', 'struck'].includes(style);
  const colour = styles.find(isColour);
  return styles.flatMap((style) => (isColour(style) && style !== colour ? [] : `rule-${style}`)).join(' ');
}

function styled(cell: string, classes: string): string {
  if (!classes) return cell;
  return cell.startsWith('<td class="')
    ? cell.replace('"', `"${classes} `)
    : cell.replace('<td', `<td class="${classes}"`);
}

/** A Decimal without Decimal Places is shown with the most that the page has, so that its points line up. */
function aligned(column: ValueType, rows: readonly Row[], at: number): ValueType {
  if (column.type !== 'decimal' || column.decimalPlaces != null) return column;
  const places = Math.max(0, ...rows.map(({ values }) => placesOf(values[at] ?? '')));
  return places > MOST_PADDED_PLACES ? column : { ...column, decimalPlaces: places };
}

function placesOf(value: string): number {
  const point = value.indexOf('.');
  return point < 0 ? 0 : value.length - point - 1;
}

/** A cell that shows something other than its exact value holds that in `data-value`, to be copied or edited. */
function cellWriter({ model }: Reading, { format, refersTo }: Field, type: ValueType): CellWriter {
  const show = showing(type, model.system);
  if (refersTo) {
    const [targetName, keyName] = [escape(refersTo.target.name), escape(refersTo.key.name)];
    return (value, target) => {
      const key = escape(show(value));
      if (!target)
        return `<td class="key-cell dangling" title="${targetName} has no record with this ${keyName}">${key}</td>`;
      const link = `<a href="/tables/${refersTo.target.id}/records/${target.uid}" tabindex="-1">${escape(target.name)}</a>`;
      return `<td class="key-cell" data-value="${key}" title="${keyName} ${key}">${link}</td>`;
    };
  }
  if (isText(type.type)) return textCell;
  const start = type.type === 'trueFalse' ? '<td' : `<td class="${isNumber(type.type) ? 'number' : 'moment'}"`;
  if (!format) return (value) => `${start}>${escape(show(value))}</td>`;
  const formatted = showing(type, model.system, format);
  return (value) => `${start} data-value="${escape(show(value))}">${escape(formatted(value))}</td>`;
}

function textCell(value: string): string {
  if (value.length <= SHORT_TEXT && !/[\r\n]/.test(value)) return `<td>${escape(value)}</td>`;
  return `<td><div class="long">${escape(value).replace(/\r\n?|\n/g, '<i></i>\n')}</div></td>`;
}
