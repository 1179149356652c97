import { randomUUID } from 'node:crypto';
import type { SystemSettings } from '../../engine/model.js';
import { showing } from '../../engine/reading/shown.js';
import type { Grouping } from '../../engine/summaries/layout.js';
import { TOTAL, type Category, type Heading } from '../../engine/summaries/summarise.js';
import { isNumber } from '../../platform/value-type.js';
import type { Figure, Figures } from './figures.js';

type Axis = 'category' | 'time' | 'value';

/** What `view/chart` shows. Floats only place the marks: every figure that is read is the exact text. */
export function chartView(figures: Figures, type: string, { locale, timeZone }: SystemSettings): object {
  const { down, across, measures, rows, columns } = figures.summary;
  const axis = type === 'line' ? axisOf(down[0]) : 'category';
  const points = (column: Category, measure: number): Point[] =>
    rows.map((row) => pointOf(figures.at(row, column)[measure]));
  const series = across
    ? columns.flatMap((column) =>
        column.headings.map((each) => ({ ...figures.label(each), points: points(column, 0) })),
      )
    : measures.map(({ label }, at) => ({ label, points: points(TOTAL, at) }));
  const categories = rows.flatMap(({ headings }) =>
    headings.map((heading) => ({ ...figures.label(heading), position: positionOf(heading, axis, timeZone) })),
  );
  const [by, what] = [down[0]?.field.label, measures.map(({ label }) => label).join(', ')];
  const notes = [
    foldedNote(down[0], rows, measures[0]?.label),
    foldedNote(across, columns, measures[0]?.label),
    type === 'pie' &&
      series[0]?.points.some(({ value }) => (value ?? 0) < 0) &&
      'A pie cannot show a figure below zero, so those are only in the table.',
    axis !== 'category' &&
      categories.some(({ isNull }) => isNull) &&
      `Records with no ${by} have no place on the line, so they are only in the table.`,
  ];
  return {
    chart: { type, axis, locale, categories, series, namesSeries: across !== null },
    // With the id of the chart before it, htmx would reuse an element that ECharts has filled and styled.
    chartId: `chart-${randomUUID()}`,
    caption: `${what} by ${by}${across ? ` and ${across.field.label}` : ''}`,
    notes: notes.filter(Boolean),
  };
}

interface Point {
  readonly value: number | null;
  readonly text?: string;
  readonly address?: string;
}

function pointOf(figure: Figure | null | undefined): Point {
  return figure ? { ...figure, value: figure.value === null ? null : Number(figure.value) } : { value: null };
}

/** A line spaces dates and numbers by their size, so that a gap shows. */
function axisOf(grouping: Grouping | undefined): Axis {
  if (!grouping || grouping.field.name) return 'category';
  const { type } = grouping.field.type;
  return isNumber(type) ? 'value' : type === 'date' || type === 'datetime' ? 'time' : 'category';
}

/** A time is placed by the system's clock, which the chart takes for UTC, so that the browser's zone plays no part. */
function positionOf({ field, value }: Heading, axis: Axis, timeZone: string): number | null {
  if (value === null || axis === 'category') return null;
  if (axis === 'value') return Number(value);
  return Date.parse(field.type.type === 'date' ? value : `${showing(field.type, timeZone)(value).replace(' ', 'T')}Z`);
}

function foldedNote(grouping: Grouping | null | undefined, found: readonly Category[], measure = ''): string | false {
  return (
    found.some(({ headings }) => headings[0]?.isOther) &&
    `The ${grouping?.keeps} values of ${grouping?.field.label} with the largest ${measure} are shown. Other holds all the rest.`
  );
}
