import Handlebars from 'handlebars';
import { TOTAL, type Category } from '../../engine/summaries/summarise.js';
import type { Figure, Figures, Label } from './figures.js';

const escape = Handlebars.escapeExpression;

/** What `view/pivot-table` shows. It stands under a chart too, for the exact figures and the keyboard. */
export function pivotView(figures: Figures): object {
  const { down, across, measures, rows, columns } = figures.summary;
  const withTotal = [...columns, TOTAL];
  const cellsOf = (row: Category): string => {
    let html = '';
    for (const column of withTotal) {
      const isGrand = row === TOTAL && column === TOTAL;
      for (const [at, figure] of figures.at(row, column).entries())
        html += cellHtml(figure, column === TOTAL && across !== null, isGrand && at === 0);
    }
    return html;
  };
  const rowOf = (row: Category): string => {
    const headings = row.headings.map((heading) => headingHtml(figures.label(heading))).join('');
    const spanned = down.length - row.headings.length;
    if (spanned === 0) return `<tr>${headings}${cellsOf(row)}</tr>`;
    return `<tr class="subtotal">${headings}<th scope="row" colspan="${spanned}">Subtotal</th>${cellsOf(row)}</tr>`;
  };
  const namesMeasures = !across || measures.length > 1;
  return {
    down: down.map(({ field }) => field.label),
    across: across && {
      caption: measures.length > 1 ? across.field.label : `${measures[0]?.label} by ${across.field.label}`,
      span: withTotal.length * measures.length,
      columns: columns.flatMap(({ headings }) => headings.map((heading) => figures.label(heading))),
      measures: measures.length,
    },
    measures: namesMeasures ? withTotal.flatMap(() => measures.map(({ label }) => label)) : [],
    rows: rows.map(rowOf).join(''),
    totals: cellsOf(TOTAL),
  };
}

function headingHtml({ label, isMuted }: Label): string {
  return `<th scope="row"${isMuted ? ' class="null"' : ''}>${escape(label)}</th>`;
}

/** A template would cost several calls for each of thousands of cells. An address is percent-encoded, so it has no quotes. */
function cellHtml(figure: Figure | null, isTotal: boolean, isTabStop: boolean): string {
  const link =
    figure &&
    `<a href="${figure.address.replaceAll('&', '&amp;')}" tabindex="${isTabStop ? 0 : -1}"${figure.value === null ? ' class="null"' : ''}>${escape(figure.text)}</a>`;
  return `<td class="number${isTotal ? ' total' : ''}">${link ?? ''}</td>`;
}
