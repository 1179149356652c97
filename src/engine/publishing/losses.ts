import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { counted, quoted } from '../../platform/wording.js';
import type { Problem, Table } from '../model.js';
import { column, segmentTable } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { SEGMENT_JSON, versionSql, type Segment } from '../storage/segment.js';
import { shapeOf, type Shape, type StoredColumn } from '../storage/shape.js';
import { convertedSql } from './conversion.js';
import { hasKeptNotes, keptNotesSql } from './kept-notes.js';

const EXAMPLES = 3;

/** So many lost values are fetched. Where there are no more, one scan gives both their number and the examples. */
const SAMPLE = 1000;

/** What publishing would take from one attribute, or deleting from a whole table. */
export interface Loss extends Problem {
  readonly count: number;
  /** Stands for the object and what it is to become, so that agreeing to one change allows no other. */
  readonly change: string;
}

/** One for each attribute that would lose values if the table were published. History and rolled-back values count too. */
export async function findLosses(db: Database, table: Table): Promise<Loss[]> {
  const wanted = new Map(shapeOf(table).columns.map((stored) => [stored.id, stored]));
  // In one statement, since a worker may be publishing an earlier change.
  const { shape, segments } = await db.row<{ shape: Shape; segments: Segment[] }>(sql`
    select shape, array(select ${SEGMENT_JSON} from millrace.segment s where table_id = t.id order by id) as segments
    from millrace.stored_table t where id = ${table.id}`);
  const changed = shape.columns.filter((stored) => !isDeepStrictEqual(stored, wanted.get(stored.id)));
  if (changed.length > 0) await useSystemTimeZone(db);
  const losses: Loss[] = [];
  for (const from of changed) {
    const to = wanted.get(from.id);
    const lostAmong = (values: Sql): Sql =>
      sql`select value from (${values}) stored where ${isLost(sql`value`, from, to)}`;
    const inRecords = lostAmong(storedValuesSql(segments, from));
    // A Kept value may have outlived every record that had it.
    const lost = (await hasKeptNotes(db, table.id, from))
      ? sql`${inRecords} union all (${lostAmong(keptNotesSql(table.id, from))} except ${inRecords})`
      : inRecords;
    const sample = await db.textRows(sql`select left(value::text, 100) from (${lost}) lost limit ${SAMPLE}`);
    if (sample.length === 0) continue;
    const count = sample.length < SAMPLE ? sample.length : await countOf(db, lost);
    const suchAs = [...new Set(sample.flat())].slice(0, EXAMPLES).map((value) => quoted(value ?? ''));
    const cause = to
      ? 'This change'
      : table.attributes.some(({ id }) => id === from.id)
        ? 'Making it Local'
        : 'Deleting it';
    losses.push({
      tableId: table.id,
      objectId: from.id,
      property: to ? changedProperty(from, to) : 'name',
      message: `${cause} would lose ${counted(count, 'stored value')}, such as ${suchAs.join(', ')}.`,
      count,
      change: `${from.id}-${crc32(JSON.stringify(to ?? null))}`,
    });
  }
  return losses;
}

/** The losses that no one can agree to, since they would leave active records without their primary key. */
export async function keyLosses(db: Database, table: Table, losses: readonly Loss[]): Promise<Problem[]> {
  const { key, columns } = shapeOf(table);
  const problems: Problem[] = [];
  for (const loss of losses.filter(({ objectId }) => key.includes(objectId))) {
    const pinned = await pin(db, table.id, table.defaultDataRange);
    const [from, to] = [pinned.shape.columns, columns].map((each) => each.find(({ id }) => id === loss.objectId));
    const lost =
      from && sql`select from (${recordsSql(pinned, [from])}) records where ${isLost(column(from.id), from, to)}`;
    if (!lost || (await db.rows(sql`${lost} limit 1`)).length === 0) continue;
    const message = `${loss.message} It is the primary key, which every record needs: correct those records first.`;
    problems.push({ ...loss, message });
  }
  return problems;
}

/** For the rest of the transaction, and so for the conversion too: a Date begins at the system's midnight. */
export async function useSystemTimeZone(db: Database): Promise<void> {
  await db.execute(sql`select set_config('TimeZone', time_zone, true) from millrace.system`);
}

/** The attribute's `value` in every stored `version`, with its `parent`. */
export function storedValuesSql(segments: readonly Segment[], { id }: StoredColumn): Sql {
  const branches = segments
    .filter(({ attributeIds }) => attributeIds.includes(id))
    .map(
      (segment) => sql`select ${versionSql(segment)} as version, ${segment.own?.recordsetId ?? sql`_parent`} as parent,
        ${column(id)} as value from ${segmentTable(segment.id)}`,
    );
  return join(branches, sql` union all `);
}

function isLost(value: Sql, from: StoredColumn, to: StoredColumn | undefined): Sql {
  return sql`${value} is not null and ${to ? sql`${convertedSql(value, from, to)} is null` : true}`;
}

async function countOf(db: Database, rows: Sql): Promise<number> {
  return (await db.row<{ count: number }>(sql`select count(*)::float8 as count from (${rows}) counted`)).count;
}

function changedProperty(from: StoredColumn, to: StoredColumn): string {
  const properties = ['type', 'length', 'precision', 'decimalPlaces', 'significantFigures'] as const;
  return properties.find((property) => from[property] !== to[property]) ?? 'type';
}
