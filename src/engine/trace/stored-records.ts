import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { asStored } from '../analysis/time-zone.js';
import { readableAttributes, storedAttributes, UID, type Column, type Table } from '../model.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import type { Recordset } from '../recordsets/recordset.entity.js';
import { segmentName, segmentTable } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { SEGMENT_JSON, valueSql, versionSql, type Segment } from '../storage/segment.js';
import type { Shape } from '../storage/shape.js';
import { indexPositions, indexSources } from './indexes.js';
import type { Stamp, TracedRecord, Within } from './step.js';

interface Holder extends Segment {
  /** Without `_source`, a record's position stands for it. */
  readonly hasSource: boolean;
}

export function numbersSql(numbers: readonly (number | null)[]): Sql {
  return sql`${`{${numbers.filter((each) => each !== null).join()}}`}::bigint[]`;
}

/** Any versions of a table's records, in force or not, by version. Those that have been deleted are left out. */
export async function readStored(
  db: Database,
  table: Table,
  versions: readonly number[],
): Promise<Map<number, TracedRecord>> {
  if (versions.length === 0) return new Map();
  const { shape, holders } = await holdersOf(db, table.id, sql`s.versions @> any (${numbersSql(versions)})`);
  await indexPositions(db, holders);
  const attributes = readableAttributes(table).map((each) => ({
    ...each,
    ...(each.id !== UID.id && shape.columns.find(({ id }) => id === each.id)),
  }));
  return read(db, table, attributes, holders, versions).catch(refuseIfOvertaken);
}

/** Of an In Memory table that has just been computed, by position. */
export async function readComputed(
  db: Database,
  { source, pinned }: { source: Table; pinned: Pin },
  within: Within,
  positions: readonly number[],
): Promise<Map<number, TracedRecord>> {
  const holders: Holder[] = [];
  for (const segment of pinned.segments)
    holders.push({ ...segment, ...(await db.row<Holder>(sql`select ${hasSourceSql(segmentName(segment.id))}`)) });
  const records = [...(await read(db, source, storedAttributes(source), holders, positions)).values()];
  const ordinals = await ordinalsIn(db, holders, records, sql`true`);
  const { recordsetId } = within;
  return new Map(
    records.map((each) => [
      each.version,
      { ...each, within, recordsetId, overwritten: null, ordinal: ordinals.get(each.version) },
    ]),
  );
}

/** For each of some records of one recordset, by version: how many came before it from the same source. */
export async function ordinalsOf(
  db: Database,
  { id, tableId, versions }: Recordset,
  records: readonly TracedRecord[],
): Promise<Map<number, number>> {
  const { holders } = await holdersOf(db, tableId, sql`s.recordset_id = ${id}`);
  await indexSources(
    db,
    tableId,
    holders.filter(({ hasSource }) => hasSource),
  );
  const span = sql`${versions}::int8range`;
  return ordinalsIn(db, holders, records, sql`_version >= lower(${span}) and _version < upper(${span})`);
}

async function ordinalsIn(
  db: Database,
  holders: readonly Holder[],
  records: readonly TracedRecord[],
  isOwnIfShared: Sql,
): Promise<Map<number, number>> {
  const sources = numbersSql(records.map(({ source }) => source));
  const siblings = holders.map(
    (
      holder,
    ) => sql`select ${versionSql(holder)} as version, ${sourceSql(holder)} as source from ${segmentTable(holder.id)}
      where ${sourceSql(holder)} = any (${sources}) and ${holder.own ? true : isOwnIfShared}`,
  );
  const rows = await db.textRows(sql`
    select * from (select version, row_number() over (partition by source order by version) - 1
      from (${join(siblings, sql` union all `)}) siblings) numbered
    where version = any (${numbersSql(records.map(({ version }) => version))})`);
  return new Map(rows.map(([version, ordinal]) => [Number(version), Number(ordinal)]));
}

/** The shared segment, and the others that are `wanted`. */
function holdersOf(db: Database, tableId: number, wanted: Sql): Promise<{ shape: Shape; holders: Holder[] }> {
  return db.row(sql`
    select shape, (select json_agg(${SEGMENT_JSON}::jsonb || jsonb_build_object('hasSource', s.has_source is not false))
      from millrace.segment s where s.table_id = t.id and (s.recordset_id is null or ${wanted})) as holders
    from millrace.stored_table t where id = ${tableId}`);
}

function hasSourceSql(name: string): Sql {
  return sql`exists (select from pg_attribute
    where attrelid = ${`${DATA_SCHEMA}.${name}`}::regclass and attname = '_source') as "hasSource"`;
}

function sourceSql({ hasSource }: Holder): Sql {
  return hasSource ? sql`_source` : sql`_position`;
}

async function read(
  db: Database,
  table: Table,
  attributes: readonly Column[],
  holders: readonly Holder[],
  versions: readonly number[],
): Promise<Map<number, TracedRecord>> {
  const branches = holders.map((holder) => {
    const { own } = holder;
    const selected = [
      ...[versionSql(holder), sourceSql(holder), own?.recordsetId ?? sql`_recordset`],
      sql`(select json_build_object('time', time, 'actorName', actor_name) from millrace.overwrite
        where table_id = ${table.id} and version = ${versionSql(holder)})`,
      ...attributes.map((each) => inUtc(valueSql(holder, each), each)),
    ];
    const wanted = numbersSql(versions.map((version) => version - (own?.offset ?? 0)));
    return sql`select ${join(selected)} from ${segmentTable(holder.id)} where ${own ? sql`_position` : sql`_version`} = any (${wanted})`;
  });
  const rows = await db.textRows(join(branches, sql` union all `));
  return new Map(
    rows.map(([version, source, recordsetId, overwritten, ...values]) => [
      Number(version),
      {
        ...{ tableId: table.id, tableName: table.name, attributes, values },
        ...{ version: Number(version), recordsetId: Number(recordsetId), source: source ? Number(source) : null },
        overwritten: overwritten ? (JSON.parse(overwritten) as Stamp) : null,
      },
    ]),
  );
}

/** As it is written outside a rehearsal, which has the run's time zone. */
export function inUtc(value: Sql, type: Column): Sql {
  return asStored(value, type, 'any');
}

/** Undefined where the record has no such attribute. */
export function valueOf({ attributes, values }: TracedRecord, attributeId: number): string | null | undefined {
  return values[attributes.findIndex(({ id }) => id === attributeId)];
}
