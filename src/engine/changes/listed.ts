import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { columnType, storageType, type ValueType } from '../../platform/value-type.js';
import { columnName } from '../storage/physical.js';
import type { StoredColumn } from '../storage/shape.js';

type Cell = string | number | boolean | null | undefined;

export interface ListedColumn<Row> {
  readonly name: string;
  readonly type: ValueType;
  of(row: Row): Cell;
}

export const WHOLE: ValueType = { type: 'integer' };
export const TRUTH: ValueType = { type: 'trueFalse' };

/** Rows that are in memory, as a relation. One array for each column parses far faster than a list of `values`. */
export function listedSql<Row>(rows: readonly Row[], columns: readonly ListedColumn<NoInfer<Row>>[]): Sql {
  const names = columns.map(({ name }) => identifier(name));
  const selected = columns.map(({ name, type }) => sql`${identifier(name)}::${columnType(type)}`);
  const arrays = columns.map(
    (each) => sql`unnest(${arrayText(rows.map((row) => each.of(row)))}::${storageType(each.type)}[])`,
  );
  return sql`select ${join(selected)} from rows from (${join(arrays)}) listed (${join(names)})`;
}

/** A column for each of the attributes, from rows whose `values` are in the same order. */
export function attributeColumns(
  attributes: readonly StoredColumn[],
): ListedColumn<{ readonly values: readonly (string | null)[] }>[] {
  return attributes.map((type, at) => ({ name: columnName(type.id), type, of: ({ values }) => values[at] }));
}

export function arrayText(cells: readonly Cell[]): string {
  return `{${cells.map((cell) => (cell == null ? 'NULL' : `"${String(cell).replace(/["\\]/g, '\\$&')}"`)).join(',')}}`;
}
