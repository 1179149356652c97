import type { Database, TextRow } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UID } from '../model.js';
import { column } from '../storage/physical.js';
import type { Pin, PinnedSegment } from '../storage/pin.js';
import { isSupersededSql, segmentRecordsSql } from '../storage/records.js';
import { versionSql } from '../storage/segment.js';
import type { StoredColumn } from '../storage/shape.js';

/** One version of a record, with where it stands. */
export interface StoredRecord {
  readonly version: number;
  readonly place: number;
  readonly parentId: number;
  readonly uid: string;
  readonly values: TextRow;
}

/** Those of the versions that the pin holds, found through each segment's index. `attributes` must not have the UID. */
export async function readVersions(
  db: Database,
  pinned: Pin,
  attributes: readonly StoredColumn[],
  versions: readonly number[],
): Promise<Map<number, StoredRecord>> {
  const wanted = [UID, ...attributes];
  const branches = versionScans(pinned, wanted, versions);
  if (branches.length === 0) return new Map();
  const rows = await db.textRows(sql`
    select _version, _place, _parent, ${join(wanted.map(({ id }) => column(id)))}
    from (${join(branches, sql` union all `)}) records`);
  return new Map(
    rows.map(([version, place, parentId, uid, ...values]) => [
      Number(version),
      { version: Number(version), place: Number(place), parentId: Number(parentId), uid: uid ?? '', values },
    ]),
  );
}

/** For each segment that may hold any of the versions, the records that are those. */
export function versionScans(pinned: Pin, wanted: readonly StoredColumn[], versions: readonly number[]): Sql[] {
  const elsewhere = new Set(versions);
  const among = (numbers: readonly number[]): Sql => sql`any (${`{${numbers.join(',')}}`}::bigint[])`;
  // Each is looked up. As a join, on statistics from an empty table, it would read all the table's supersessions.
  const probed = (segment: PinnedSegment): Sql => {
    const records = segmentRecordsSql(pinned, { ...segment, hasSuperseded: false }, wanted);
    if (!segment.hasSuperseded || pinned.history) return records;
    return sql`${records} and (select true where ${isSupersededSql(pinned, versionSql(segment))}) is null`;
  };
  const branches = pinned.segments.flatMap((segment) => {
    const { own } = segment;
    const inside = own ? versions.filter((version) => version >= own.firstVersion && version <= own.lastVersion) : [];
    for (const version of inside) elsewhere.delete(version);
    if (!own || inside.length === 0) return [];
    const positions = inside.map((version) => version - own.offset);
    return sql`${probed(segment)} and _position = ${among(positions)}`;
  });
  for (const segment of elsewhere.size > 0 ? pinned.segments : []) {
    if (!segment.own) branches.push(sql`${probed(segment)} and _version = ${among([...elsewhere])}`);
  }
  return branches;
}
