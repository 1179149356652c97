import { TOTAL, type Category } from '../../engine/summaries/summarise.js';
import type { Figures } from './figures.js';

/** What `view/pivot-table` shows. It stands under a chart too, for the exact figures and the keyboard. */
export function pivotView(figures: Figures): object {
  const { down, across, measures, rows, columns } = figures.summary;
  const withTotal = [...columns, TOTAL];
  const cellsOf = (row: Category): object[] =>
    withTotal.flatMap((column) =>
      figures.at(row, column).map((figure) => ({ ...figure, isTotal: column === TOTAL && across !== null })),
    );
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
    rows: rows.map((row) => ({ headings: row.headings.map((heading) => figures.label(heading)), cells: cellsOf(row) })),
    totals: cellsOf(TOTAL),
  };
}
