import Handlebars from 'handlebars';
import { writeSeen } from '../changes/posted-save.js';
import { stampOf } from '../engine/changes/change.js';
import type { PageRecord } from '../engine/reading/page.js';
import { showing } from '../engine/reading/shown.js';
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

const escape = Handlebars.escapeExpression;

type CellWriter = (value: string) => string;

interface RowOptions {
  /** The table's address. */
  readonly path: string;
  readonly firstRow: number;
  readonly timeZone: string;
  /** Whether records can change without getting a new version. */
  readonly stamps: boolean;
  /** By column, for those that show files or links. */
  readonly fileCells: readonly (FileCell | null)[];
}

/** The grid's rows as HTML. A template would cost several calls for each of thousands of cells. */
export function rowsHtml(columns: readonly ValueType[], records: readonly PageRecord[], options: RowOptions): string {
  const { path, firstRow, timeZone, stamps, fileCells } = options;
  const writers = columns.map((column, at) => {
    const [plain, special] = [cellWriter(aligned(column, records, at), timeZone), fileCells[at]];
    return {
      write: special ? (value: string): string => special(value) ?? plain(value) : plain,
      absent: isNumber(column.type) && !special ? NULL_NUMBER_CELL : NULL_CELL,
    };
  });
  let html = '';
  records.forEach(({ version, uid, state, values }, position) => {
    const seen = writeSeen({ version, stamp: stamps ? stampOf(values) : undefined });
    html += state === 'active' ? `<tr data-seen="${seen}">` : `<tr class="${state}">`;
    html += `<th scope="row">${STATE_LABELS[state]}<a href="${path}/records/${uid}" tabindex="-1" title="Open the record and its History">${formatCount(firstRow + position)}</a></th>`;
    writers.forEach(({ write, absent }, column) => {
      const value = values[column];
      html += value == null ? absent : write(value);
    });
    html += '</tr>';
  });
  return html;
}

/** A Decimal without Decimal Places is shown with the most that the page has, so that its points line up. */
function aligned(column: ValueType, records: readonly PageRecord[], at: number): ValueType {
  if (column.type !== 'decimal' || column.decimalPlaces != null) return column;
  const places = Math.max(0, ...records.map(({ values }) => values[at]?.split('.')[1]?.length ?? 0));
  return places > MOST_PADDED_PLACES ? column : { ...column, decimalPlaces: places };
}

function cellWriter(column: ValueType, timeZone: string): CellWriter {
  if (isText(column.type)) return textCell;
  const show = showing(column, timeZone);
  const start = column.type === 'trueFalse' ? '<td>' : `<td class="${isNumber(column.type) ? 'number' : 'moment'}">`;
  return (value) => `${start}${escape(show(value))}</td>`;
}

function textCell(value: string): string {
  if (value.length <= SHORT_TEXT && !/[\r\n]/.test(value)) return `<td>${escape(value)}</td>`;
  return `<td><div class="long">${escape(value).replace(/\r\n?|\n/g, '<i></i>\n')}</div></td>`;
}
