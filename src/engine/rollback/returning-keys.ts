import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { storageType } from '../../platform/value-type.js';
import { hashSql } from '../changes/hash-index.js';
import { arrayText, attributeColumns, listedSql } from '../changes/listed.js';
import { byId, type Attribute, type Table } from '../model.js';
import { readVersions, type StoredRecord } from '../reading/versions.js';
import { keyColumns, pinnedKeysSql, requireUniqueKey } from '../recordsets/primary-key.js';
import { column } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { idArray } from '../storage/segment.js';
import { idsOf, type Member } from './member.js';
import { spansOf } from './refusals.js';
import { among, type Pictures, type Turnover } from './turnover.js';

/** With more records than this coming back, reading all the keys once is as quick. */
const MOST_LOOKED_UP = 5000;

/** For a state that the table has not been in before. Its key was unique, so only records that come back can clash. */
export async function checkNewState(db: Database, turnover: Turnover, { before, after }: Pictures): Promise<void> {
  const { table, leaving, entering } = turnover;
  await db.execute(sql`update millrace.stored_table set retraceable_since = data_version where id = ${table.id}`);
  const key = publishedKey(table, after);
  if (key.length === 0) return;
  const keyed = { ...table, attributes: key };
  const ids = idArray(idsOf(entering));
  const withAmendments = sql`${ids} || array(select recordset_id from millrace.effect where parent_id = any (${ids}))`;
  const returning = after.recordsetId === before.recordsetId ? await turned(db, table, withAmendments, leaving) : null;
  if (!returning) return requireUniqueKey(db, keyed, pinnedKeysSql(keyed, after));
  const back = [...(await readVersions(db, after, key, returning)).values()];
  if (back.length === 0) return;
  // An earlier version of a record has the key that its successor has just given up, and no other can have had that.
  const gone = await readVersions(db, before, key, (await turned(db, table, idArray(idsOf(leaving)), entering)) ?? []);
  const freed = new Set([...gone.values()].map(({ values }) => JSON.stringify(values)));
  const doubtful = back.filter(({ values }) => !freed.has(JSON.stringify(values)));
  const keys = [
    sql`select *, null::bigint as _line from (${listedSql(back, attributeColumns(key))}) back`,
    ...(doubtful.length > 0 ? [rivalsSql(keyed, after, doubtful, returning)] : []),
  ];
  await requireUniqueKey(db, keyed, join(keys, sql` union all `));
}

/** It lags the definition's while that is being published. */
function publishedKey(table: Table, { shape: { key, columns } }: Pin): Attribute[] {
  const attributes = table.attributes
    .filter(({ id }) => key.includes(id))
    .map((attribute) => ({ ...attribute, ...byId(columns, attribute.id), primaryKey: true }));
  return attributes.length < key.length ? [] : attributes;
}

/** The versions of the recordsets with these `ids`, and those that `superseding` supersede. Null where they are many. */
async function turned(db: Database, table: Table, ids: Sql, superseding: readonly Member[]): Promise<number[] | null> {
  const { own } = await spansOf(db, table, superseding);
  const rows = await db.textRows(sql`
    select generate_series(lower(versions), upper(versions) - 1) from millrace.recordset
    where id = any (${ids})
    union all select version from millrace.supersession
    where table_id = ${table.id} and ${among(sql`by_version`, own)} and not (${among(sql`version`, own)})
    limit ${MOST_LOOKED_UP + 1}`);
  return rows.length > MOST_LOOKED_UP ? null : rows.map(([version]) => Number(version));
}

/** The other records that may have these keys. The hash lets a segment use its index, if a manual change has built one. */
function rivalsSql(keyed: Table, pinned: Pin, records: readonly StoredRecord[], except: readonly number[]): Sql {
  const key = keyed.attributes;
  const hash = hashSql(key.map(({ id }) => column(id)));
  const tests = key.map(
    (each, at) =>
      sql`${column(each.id)} = any (${arrayText(records.map(({ values }) => values[at]))}::${storageType(each)}[])`,
  );
  return sql`select ${keyColumns(keyed)}, null from (${recordsSql(pinned, key)}) records
    where ${join(tests, sql` and `)} and _version <> all (${arrayText(except)}::bigint[])
      and ${hash} = any (array(select ${hash} from (${listedSql(records, attributeColumns(key))}) wanted))`;
}
