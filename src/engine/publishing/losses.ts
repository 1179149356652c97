import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { counted, quoted } from '../../platform/wording.js';
import type { Problem, Table } from '../model.js';
import { column, segmentTable } from '../storage/physical.js';
import { segmentsOf, type Segment } from '../storage/segment.js';
import { shapeOf, type StoredColumn } from '../storage/shape.js';
import { storedTable } from '../storage/stored-table.js';
import { convertedSql } from './conversion.js';

const EXAMPLES = 3;

/** A problem for each attribute that would lose values if the table were published. Rolled-back values count too. */
export async function findLosses(db: Database, table: Table): Promise<Problem[]> {
  const wanted = new Map(shapeOf(table).columns.map((stored) => [stored.id, stored]));
  const { shape } = await storedTable(db, table.id);
  const changed = shape.columns.filter((stored) => !isDeepStrictEqual(stored, wanted.get(stored.id)));
  const segments = changed.length > 0 ? await segmentsOf(db, table.id) : [];
  // For the rest of the transaction, and so for the conversion too: a Date begins at the system's midnight.
  if (changed.length > 0) await db.execute(sql`select set_config('TimeZone', time_zone, true) from millrace.system`);
  const problems: Problem[] = [];
  for (const from of changed) {
    const to = wanted.get(from.id);
    const lost = lostValuesSql(segments, from, to);
    const { count } = await db.row<{ count: number }>(sql`select count(*)::float8 as count from (${lost}) lost`);
    if (count === 0) continue;
    const examples = await db.textRows(sql`select distinct value from (${lost} limit 1000) lost limit ${EXAMPLES}`);
    const suchAs = examples.map(([value]) => quoted(value ?? '')).join(', ');
    const message = `${to ? 'This change' : 'Deleting it'} would lose ${counted(count, 'stored value')}, such as ${suchAs}.`;
    problems.push({ tableId: table.id, objectId: from.id, property: to ? changedProperty(from, to) : 'name', message });
  }
  return problems;
}

function lostValuesSql(segments: readonly Segment[], from: StoredColumn, to: StoredColumn | undefined): Sql {
  const value = column(from.id);
  const lost = to ? sql`${convertedSql(value, from, to)} is null` : sql`true`;
  const branches = segments
    .filter(({ attributeIds }) => attributeIds.includes(from.id))
    .map(
      ({ id }) => sql`select ${value}::text as value from ${segmentTable(id)} where ${value} is not null and ${lost}`,
    );
  return join(branches, sql` union all `);
}

function changedProperty(from: StoredColumn, to: StoredColumn): string {
  const properties = ['type', 'length', 'precision', 'decimalPlaces', 'significantFigures'] as const;
  return properties.find((property) => from[property] !== to[property]) ?? 'type';
}
