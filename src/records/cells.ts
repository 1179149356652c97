import Handlebars from 'handlebars';
import type { PageRecord } from '../engine/reading/page.js';
import { isNumber, isText, type ValueType } from '../platform/value-type.js';
import { formatCount } from '../platform/wording.js';

/** Longer text is cut by the style sheet, and shown whole while its cell has the focus. */
const SHORT_TEXT = 48;
const NULL_CELL = '<td class="null">null</td>';
const NULL_NUMBER_CELL = '<td class="null number">null</td>';

const escape = Handlebars.escapeExpression;

type CellWriter = (value: string) => string;

/** The grid's rows as HTML. A template would cost several calls for each of thousands of cells. */
export function rowsHtml(columns: readonly ValueType[], records: readonly PageRecord[], firstRow: number): string {
  const writers = columns.map((column) => ({
    write: cellWriter(column),
    absent: isNumber(column.type) ? NULL_NUMBER_CELL : NULL_CELL,
  }));
  let html = '';
  records.forEach(({ values }, position) => {
    html += `<tr><th scope="row">${formatCount(firstRow + position)}</th>`;
    writers.forEach(({ write, absent }, column) => {
      const value = values[column];
      html += value == null ? absent : write(value);
    });
    html += '</tr>';
  });
  return html;
}

function cellWriter({ type, decimalPlaces }: ValueType): CellWriter {
  if (isText(type)) return textCell;
  if (type === 'trueFalse') return (value) => (value === 't' ? '<td>true</td>' : '<td>false</td>');
  if (type === 'decimal' && decimalPlaces != null) return (value) => numberCell(withPlaces(value, decimalPlaces));
  if (isNumber(type)) return numberCell;
  return (value) => `<td class="moment">${escape(value.replace(/\+00$/, ''))}</td>`;
}

function textCell(value: string): string {
  if (value.length <= SHORT_TEXT && !/[\r\n]/.test(value)) return `<td>${escape(value)}</td>`;
  return `<td><div class="long" tabindex="0">${escape(value).replace(/\r\n?|\n/g, '<i></i>\n')}</div></td>`;
}

function numberCell(value: string): string {
  return `<td class="number">${escape(value)}</td>`;
}

/** Only zeros are added or dropped: it never rounds. */
function withPlaces(value: string, places: number): string {
  const [whole, fraction = ''] = value.split('.');
  const shown = fraction.slice(0, places).padEnd(places, '0') + fraction.slice(places).replace(/0+$/, '');
  return shown ? `${whole}.${shown}` : `${whole}`;
}
