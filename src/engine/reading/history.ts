import type { Database, TextRow } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UID } from '../model.js';
import type { RecordsetKind } from '../recordsets/recordset.entity.js';
import { column, segmentTable } from '../storage/physical.js';
import type { Pin, PinnedSegment } from '../storage/pin.js';
import { isSupersededSql, segmentRecordsSql } from '../storage/records.js';
import { idArray, segmentsOf, type OwnSegment } from '../storage/segment.js';
import type { StoredColumn } from '../storage/shape.js';
import { refuseIfOvertaken } from './overtaken.js';

/** One version in a record's history, with the recordset that brought it. */
export interface HistoryEntry {
  readonly version: number;
  readonly parentId: number;
  readonly values: TextRow;
  readonly isSuperseded: boolean;
  readonly isMarker: boolean;
  /** Its parent has been rebuilt since. */
  readonly isReplaced: boolean;
  readonly recordsetId: number;
  readonly kind: RecordsetKind;
  readonly actorName: string;
  readonly time: string;
  readonly note: string | null;
  readonly fileName: string | null;
  /** The last change that was made to it in place. */
  readonly overwritten: { readonly time: string; readonly actorName: string } | null;
}

/** So many segments are searched by one statement. */
const SEGMENTS_AT_ONCE = 32;

/**
 * The newest `size` versions before `before` that have this UID. Manual changes, updates by key, self-updating runs and
 * a primary key all hand the UID on. `pinned` comes from `withAllVersions`.
 */
export async function readHistory(
  db: Database,
  pinned: Pin,
  attributes: readonly StoredColumn[],
  uid: number,
  { size, before = Number.MAX_SAFE_INTEGER }: { size: number; before?: number },
): Promise<HistoryEntry[]> {
  const ranges = [...pinned.versions.matchAll(/(\d+),(\d+)/g)].map(
    ([, from, to]) => [Number(from), Number(to)] as const,
  );
  const isInForce = (version: number): boolean => ranges.some(([from, to]) => version >= from && version < to);
  const mayHold = ({ firstVersion, lastVersion, carriesUids }: OwnSegment): boolean =>
    lastVersion >= uid && firstVersion < before && (carriesUids || firstVersion <= uid) && isInForce(firstVersion);
  let segments = pinned.segments.filter(({ own }) => !own || mayHold(own));
  let entries: HistoryEntry[] = [];
  while (segments.length > 0) {
    const branches = segments.slice(0, SEGMENTS_AT_ONCE).map(
      (segment) => sql`(select * from (${ofUidSql(pinned, segment, attributes, uid)}) found
        where _version < ${before} order by _version desc limit ${size})`,
    );
    const found = await describe(db, pinned, attributes, join(branches, sql` union all `));
    entries = [...entries, ...found].sort((a, b) => b.version - a.version).slice(0, size);
    const oldest = entries[size - 1]?.version ?? 0;
    segments = segments.slice(SEGMENTS_AT_ONCE).filter(({ own }) => own && own.lastVersion > oldest);
  }
  return entries;
}

/**
 * A pin of All, widened to every version in force, with every segment, newest first. Pinning with history would do, but
 * it counts the records, which takes longer with each family.
 */
export async function withAllVersions(db: Database, all: Pin): Promise<Pin> {
  const segments = (await segmentsOf(db, all.tableId))
    .map((segment) => ({ ...segment, hasSuperseded: true }))
    .sort((a, b) => (b.own?.firstVersion ?? Number.MAX_VALUE) - (a.own?.firstVersion ?? Number.MAX_VALUE));
  return { ...all, history: true, keepsPlaces: false, segments };
}

function ofUidSql(pinned: Pin, segment: PinnedSegment, attributes: readonly StoredColumn[], uid: number): Sql {
  const { own } = segment;
  const stored = attributes.some(({ id }) => id === UID.id) ? attributes : [...attributes, UID];
  const first = sql`_position = ${uid - (own?.offset ?? 0)}`;
  const test = !own ? sql`_uid = ${uid}` : own.carriesUids ? sql`(_uid = ${uid} or _uid is null and ${first})` : first;
  const recordset = own
    ? sql`${own.recordsetId}`
    : sql`(select _recordset from ${segmentTable(segment.id)} where _version = records._version)`;
  return sql`select *, ${recordset} as _recordset from (${segmentRecordsSql({ ...pinned, hiddenIds: [] }, segment, stored)} and ${test}) records`;
}

async function describe(
  db: Database,
  pinned: Pin,
  attributes: readonly StoredColumn[],
  versions: Sql,
): Promise<HistoryEntry[]> {
  const facts = sql`json_build_object('version', _version, 'parentId', _parent, 'recordsetId', r.id, 'kind', r.kind,
    'isSuperseded', ${isSupersededSql(pinned, sql`_version`)}, 'isMarker', ${isMarkerSql(pinned, sql`_version`)},
    'isReplaced', _parent = any (${idArray(pinned.hiddenIds)}),
    'actorName', r.actor_name, 'time', r.completed_at, 'note', r.note, 'fileName', r.file_name,
    'overwritten', (select json_build_object('time', time, 'actorName', actor_name) from millrace.overwrite
      where table_id = ${pinned.tableId} and version = _version))`;
  const rows = await db
    .textRows(
      sql`select ${join([facts, ...attributes.map(({ id }) => column(id))])}
        from (${versions}) versions, lateral (select * from millrace.recordset where id = _recordset offset 0) r`,
    )
    .catch(refuseIfOvertaken);
  return rows.map(([json, ...values]) => ({ ...(JSON.parse(json ?? '{}') as Omit<HistoryEntry, 'values'>), values }));
}

/** A DELETE marker supersedes itself. */
export function isMarkerSql({ tableId }: Pin, version: Sql): Sql {
  return sql`exists (select from millrace.supersession marking
    where marking.table_id = ${tableId} and marking.version = ${version} and marking.by_version = ${version})`;
}
