import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { recordsAtSql, segmentRecordsSql } from '../storage/records.js';
import { inOrderSql, type Cursor } from './in-order.js';
import { beyondSql, direction, orderSql, type OrderKey } from './ordering.js';
import type { Reading } from './reading.js';

/** Up to `count` places beyond the cursor, nearest first. Null where the cursor's own record is not on the screen. */
export async function findPlaces(reading: Reading, cursor: Cursor, count: number): Promise<number[] | null> {
  const { relation, selection, keys, sortedFields } = reading;
  const { backwards, place } = cursor;
  const isPlain = relation.isPlain(sortedFields);
  const best = (records: Sql): Sql =>
    sql`select _place from (${records}) records order by ${orderSql(keys, backwards)} limit ${count}`;
  let statement: Sql;
  if (keys.length === 0 && isPlain) {
    const firsts = selection.pinned.segments.map(
      (segment) => sql`(${relation.records([], inOrderSql(selection, segment, cursor))} limit ${count})`,
    );
    statement = best(join(firsts, sql` union all `));
  } else {
    const edge = place === undefined ? [] : await edgeValues(reading, place);
    if (!edge) return null;
    const beyond = place === undefined ? sql`true` : beyondSql(keys, edge, place, backwards);
    statement = best(
      reading.sortsByIndex && isPlain
        ? byIndexSql(reading, { beyond, from: edge[0], backwards, count })
        : sql`select * from (${relation.records(sortedFields)}) records where ${beyond}`,
    );
  }
  return (await reading.run((db) => db.textRows(statement))).map(([found]) => Number(found));
}

/** Read through the filters, so that an address cannot learn where a record that it may not see would stand. */
async function edgeValues(reading: Reading, place: number): Promise<(string | null)[] | undefined> {
  const { relation, selection, keys, sortedFields } = reading;
  const record = relation.records(sortedFields, recordsAtSql(selection.pinned, selection.attributes, [place]));
  const [values] = await reading.run((db) =>
    db.textRows(sql`select ${join([...keys.map((key) => key.sql), sql`_place`])} from (${record}) edge`),
  );
  return values;
}

interface Seeking {
  readonly beyond: Sql;
  /** The first key's value at the cursor. */
  readonly from: string | null | undefined;
  readonly backwards: boolean;
  readonly count: number;
}

/** Each segment's best. An index has its nulls at one end, and a screen has them last either way, so they are read apart. */
function byIndexSql({ relation, selection, keys }: Reading, { beyond, from, backwards, count }: Seeking): Sql {
  const [first, ...others] = keys as [OrderKey, ...OrderKey[]];
  const { pinned, attributes } = selection;
  const reach =
    from == null ? NOTHING : sql`and ${first.sql} ${first.descending === backwards ? sql`>=` : sql`<=`} ${from}`;
  const ties = orderSql(others, backwards);
  const branches = pinned.segments.flatMap((segment) => {
    const records = sql`select * from (${relation.records([], segmentRecordsSql(pinned, segment, attributes))}) records where ${beyond}`;
    return [
      sql`(${records} and ${first.sql} is not null ${reach} order by ${first.sql} ${direction(first, backwards)}, ${ties} limit ${count})`,
      sql`(${records} and ${first.sql} is null order by ${ties} limit ${count})`,
    ];
  });
  return join(branches, sql` union all `);
}
