import type { Context } from '../../platform/context.js';
import type { TextRow } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { byId, UID, type Attribute } from '../model.js';
import { select } from '../reading/selection.js';
import { column } from '../storage/physical.js';
import { recordsHavingSql } from './having.js';
import type { Link } from './links.js';

export interface Referrers {
  readonly attributes: readonly Attribute[];
  readonly total: number;
  readonly records: readonly { readonly uid: string; readonly values: TextRow }[];
}

/** A page of the active records that refer, by the link, to the target's record with this UID. They are in their table's order. */
export async function readReferrers(
  context: Context,
  link: Link,
  uid: number,
  { attributeIds, skip, size }: { attributeIds: readonly number[]; skip: number; size: number },
): Promise<Referrers> {
  const { db } = context;
  const target = await select(context, link.target, {});
  const own = await recordsHavingSql(db, target.pinned, UID, [String(uid)], [link.key]);
  const keys = (await db.textRows(sql`select ${column(link.key.id)} from (${own}) own`)).flatMap(([key]) => key ?? []);
  const { pinned, attributes: all } = await select(context, link.table, {});
  const attributes = attributeIds.map((id) => byId(all, id));
  const found = await recordsHavingSql(db, pinned, link.foreignKey, keys, [UID, ...attributes]);
  const rows = await db.textRows(sql`
    select count(*) over (), ${join([UID.id, ...attributeIds].map(column))} from (${found}) found
    order by _place offset ${skip} limit ${size}`);
  return {
    attributes,
    total: Number(rows[0]?.[0] ?? 0),
    records: rows.map(([, ownUid, ...values]) => ({ uid: ownUid ?? '', values })),
  };
}
