import type { TextRow } from '../../platform/database/database.js';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { having, havingOther } from '../reading/exact.js';
import type { Field } from '../reading/fields.js';
import type { Reading } from '../reading/reading.js';
import type { ExactCondition } from '../reading/screen.js';
import { layoutOf, MOST_CELLS, MOST_COLUMNS, MOST_ROWS, type Grouping, type Layout } from './layout.js';
import { PART, summarySql } from './statement.js';

/** One value of a field that groups, or all those that were folded. */
export interface Heading {
  readonly field: Field;
  readonly isOther: boolean;
  readonly value: string | null;
  /** A foreign key's Display Name. */
  readonly name: string | null;
}

/** A row or a column. A subtotal's has only its outer headings, and the totals' has none. */
export interface Category {
  readonly id: string;
  readonly headings: readonly Heading[];
  /** They pick out exactly its records. */
  readonly conditions: readonly ExactCondition[];
}

export interface Summary extends Layout {
  /** Each group's rows are together, and followed by its subtotal. */
  readonly rows: readonly Category[];
  readonly columns: readonly Category[];
  /** A value for each measure. Undefined where no record has both. */
  cell(row: Category, column: Category): TextRow | undefined;
}

export const TOTAL: Category = { id: '', headings: [], conditions: [] };

export class TooManyCategoriesError extends UserError {}

const COLUMNS_A_GROUPING = 3;

/** The reading's records as a pivot, which is also what a chart draws. */
export async function summarise(reading: Reading): Promise<Summary> {
  const layout = layoutOf(reading);
  const filtered = layout.measures.find(({ key }) => reading.choices.quickFilters?.[key]?.trim());
  if (filtered) throw new UserError(`Only a Grid can filter by an aggregate, such as ${filtered.label}.`);
  const across = layout.across ? [layout.across] : [];
  const most = (MOST_CELLS + MOST_ROWS) * Math.max(1, layout.down.length) + MOST_COLUMNS + 1;
  const found = await reading.remembered(summarySql(reading, layout, most));
  const rowEnd = layout.down.length * COLUMNS_A_GROUPING;
  const columnEnd = rowEnd + across.length * COLUMNS_A_GROUPING;
  const [rows, columns, cells] = [new Map<string, TextRow>(), new Map<string, TextRow>(), new Map<string, TextRow>()];
  for (const values of found) {
    const [row, column] = [values.slice(0, rowEnd), values.slice(rowEnd, columnEnd)];
    const [rowId, columnId] = [idOf(layout.down, row), idOf(across, column)];
    if (rowId && !columnId) rows.set(rowId, row);
    if (columnId && !rowId) columns.set(columnId, column);
    cells.set(`${rowId}|${columnId}`, values.slice(columnEnd));
  }
  const rowCount = [...rows.values()].filter((row) => depthOf(layout.down, row) === layout.down.length).length;
  const cellCount = found.length > most ? Infinity : rowCount * Math.max(1, columns.size) * layout.measures.length;
  requireFew(layout, rowCount, columns.size, cellCount);
  return {
    ...layout,
    rows: nested(layout.down, categoriesOf(layout.down, rows), rows),
    columns: categoriesOf(across, columns),
    cell: (row, column) => cells.get(`${row.id}|${column.id}`),
  };
}

/** Equal numbers can be written differently, as 1.5 and 1.50 are, and a cell and its total may each have either. */
function idOf(groupings: readonly Grouping[], values: TextRow): string {
  const own = groupings.slice(0, depthOf(groupings, values));
  if (own.length === 0) return TOTAL.id;
  return JSON.stringify(
    own.map(({ field: { type } }, at) => {
      const [part, value] = values.slice(at * COLUMNS_A_GROUPING);
      if (type.type === 'float') return [part, value === '-0' ? '0' : value];
      return [part, type.type === 'decimal' && value?.includes('.') ? value.replace(/\.?0*$/, '') : value];
    }),
  );
}

/** How many of the groupings it has a heading in. It is a total over the others. */
function depthOf(groupings: readonly Grouping[], values: TextRow): number {
  return groupings.filter((_grouping, at) => values[at * COLUMNS_A_GROUPING] !== PART.total).length;
}

/** A depth at which no group has two members gets no subtotals, since each would repeat the row above it. */
function nested(down: readonly Grouping[], rows: readonly Category[], found: ReadonlyMap<string, TextRow>): Category[] {
  const members = new Map<string, Category[]>();
  const subtotalled = new Set<number>();
  for (const row of rows) {
    const depth = row.headings.length - 1;
    const groupId = idOf(down.slice(0, depth), found.get(row.id) ?? []);
    if (members.get(groupId)?.push(row)) subtotalled.add(depth);
    else members.set(groupId, [row]);
  }
  const within = (group: Category): Category[] =>
    (members.get(group.id) ?? []).flatMap((row) => {
      const depth = row.headings.length;
      return depth === down.length || subtotalled.has(depth) ? [...within(row), row] : within(row);
    });
  return within(TOTAL);
}

function requireFew({ down, across }: Layout, rows: number, columns: number, cells: number): void {
  const labels = down.map(({ field }) => field.label).join(' and ');
  const excess = [
    rows > MOST_ROWS && `more than ${formatCount(MOST_ROWS)} values of ${labels}`,
    columns > MOST_COLUMNS && `more than ${formatCount(MOST_COLUMNS)} values of ${across?.field.label}`,
    cells > MOST_CELLS && `more than ${formatCount(MOST_CELLS)} figures`,
  ].find(Boolean);
  if (excess) throw new TooManyCategoriesError(`There are ${excess}. Filter the records, or download the figures.`);
}

function categoriesOf(groupings: readonly Grouping[], found: ReadonlyMap<string, TextRow>): Category[] {
  const categories = [...found].map(([id, values]) => ({
    id,
    headings: groupings.slice(0, depthOf(groupings, values)).map(({ field }, at) => {
      const [part, value = null, name = null] = values.slice(at * COLUMNS_A_GROUPING);
      return { field, isOther: part === PART.other, value, name };
    }),
  }));
  const keptAt = (at: number): string[] => categories.flatMap(({ headings }) => headings[at]?.value ?? []);
  const conditionsOf = ({ field, isOther, value }: Heading, at: number): ExactCondition[] =>
    isOther ? havingOther(field, [...new Set(keptAt(at))]) : [having(field, value)];
  return categories.map((category) => ({ ...category, conditions: category.headings.flatMap(conditionsOf) }));
}
