import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { carryKept } from '../changes/kept.js';
import { byId, type Table } from '../model.js';
import { touchFamilies } from '../recordsets/in-force.js';
import { newSegmentId, segmentTable } from '../storage/physical.js';
import { segmentsOf, type Segment } from '../storage/segment.js';
import type { StoredColumn } from '../storage/shape.js';
import type { StoredTable } from '../storage/stored-table.js';
import type { AgreedLoss } from './consent.js';
import { convertedSql } from './conversion.js';
import { keptNotesSql, restoreKeptNotes } from './kept-notes.js';
import { storedValuesSql } from './losses.js';
import { noteTempTable, removeTempTables, type TempTable } from './temp-tables.js';

/*
 * A temporary table has a row for each version whose value converting back would not give exactly: the `value`, and
 * what it `became`, as that reads in the old type. A restore replaces only what still reads so, and so keeps what
 * people have typed since.
 */

/** The temporary table of one attribute. */
export interface OldValues extends TempTable {
  readonly column: StoredColumn;
  readonly segmentId: number;
}

/** Comes before the segments are rewritten. With no `to`, the attribute will no longer be stored. */
export async function keepOldValues(
  db: Database,
  stored: StoredTable,
  segments: readonly Segment[],
  { loss, to }: { loss: AgreedLoss; to: StoredColumn | undefined },
): Promise<void> {
  const from = byId(stored.shape.columns, loss.objectId);
  const segmentId = await newSegmentId(db);
  const values = sql`${storedValuesSql(segments, from)} union all ${keptNotesSql(stored.id, from)}`;
  const converted = sql`select *, ${to ? convertedSql(sql`value`, from, to) : null} as converted
    from (${values}) stored where value is not null offset 0`;
  const became = sql`(${to ? convertedSql(sql`converted`, to, from) : null})::${columnType(from)}`;
  await db.execute(sql`
    create table ${segmentTable(segmentId)} as
    select * from (select version, parent, value, ${became} as became from (${converted}) converted) both_ways
    where became::text is distinct from value::text`);
  await noteTempTable(db, {
    tableId: stored.id,
    kind: to ? 'type' : 'attribute',
    objectId: from.id,
    definition: loss.attribute,
    column: from,
    segmentId,
    lost: loss.count,
    lastVersion: stored.lastVersion,
    actorName: loss.actorName,
  });
  if (to) await outdateReaders(db, stored.id, segmentTable(segmentId));
}

/**
 * Adds the versions that have amended those records since, for as long as none has changed the value. `current` is
 * the attribute's value in a row of the shared segment, in the old type.
 */
export async function followAmendments(db: Database, stored: StoredTable, old: OldValues, current: Sql): Promise<void> {
  const values = segmentTable(old.segmentId);
  await db.execute(sql`
    with recursive later as materialized (
      select s.version as amends, _version as version, _parent as parent, ${current} as value
      from ${segmentTable(stored.sharedSegmentId)} join millrace.supersession s on s.table_id = ${stored.id} and s.by_version = _version
      where _version > ${old.lastVersion} and s.version <> _version and _recordset <> _parent
    ), chain as (
      select later.version, later.parent, old.value, old.became
      from ${values} old join later on later.amends = old.version and later.value is not distinct from old.became
      union all
      select later.version, later.parent, chain.value, chain.became
      from chain join later on later.amends = chain.version and later.value is not distinct from chain.became
    )
    insert into ${values} select * from chain;
    analyze ${values}`);
}

/** Comes once the segments have been rewritten with the old values, and the Kept notes converted. */
export async function finishRestoring(db: Database, table: Table, old: OldValues): Promise<void> {
  const values = segmentTable(old.segmentId);
  await restoreKeptNotes(db, table.id, old.column, values);
  await outdateReaders(db, table.id, values);
  // The runs and imports since would have carried a Kept value, had it been there.
  const kept = {
    ...table,
    attributes: table.attributes.map((each) => ({ ...each, kept: each.kept && each.id === old.objectId })),
  };
  for (const { id, own } of await segmentsOf(db, table.id)) {
    if (own && own.firstVersion <= old.lastVersion) continue;
    const isNew = own ? sql`true` : sql`_version > ${old.lastVersion}`;
    await carryKept(db, kept, segmentTable(id), sql`${isNew} and -note.id in (select version from ${values})`);
  }
  await removeTempTables(db, sql`id = ${old.id}`);
}

async function outdateReaders(db: Database, tableId: number, values: Sql): Promise<void> {
  const parents = await db.rows<{ id: number }>(sql`select distinct parent as id from ${values} where version > 0`);
  await touchFamilies(
    db,
    tableId,
    parents.map(({ id }) => id),
  );
}
