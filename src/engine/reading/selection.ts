import { requirePrivilege, type Context } from '../../platform/context.js';
import { sql, type Sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import { isText } from '../../platform/value-type.js';
import { byId, readableAttributes, type Attribute, type SortKey, type Table } from '../model.js';
import { requireNotFailed } from '../publishing/status.js';
import { column } from '../storage/physical.js';
import { isOneRecordset, pin, type Pin, type Range } from '../storage/pin.js';
import { storedColumn } from '../storage/records.js';
import { fitsShape } from '../storage/shape.js';

/** Which records a person asks for, and in what order. Unsorted, they come in the order that they were made. */
export interface Request {
  readonly range?: Range;
  /** Superseded versions and DELETE markers too. */
  readonly history?: boolean;
  readonly sort?: SortKey;
}

export interface Selection {
  readonly pinned: Pin;
  /** With the types that they are stored in, which lag the definition's while it is being published. */
  readonly attributes: readonly Attribute[];
  readonly sort?: SortKey;
}

export async function select(context: Context, table: Table, { range, history, sort }: Request): Promise<Selection> {
  requirePrivilege(context, 'view');
  const pinned = await pin(context.db, table.id, range ?? table.defaultDataRange, history);
  if (isOneRecordset(range) && pinned.recordsetId === null) {
    throw new NotFoundError(`${table.name} has no finished recordset ${range.recordsetId}.`);
  }
  if (!fitsShape(table, pinned.shape)) await requireNotFailed(context.db, table);
  const attributes = readableAttributes(table).map((attribute) => ({
    ...attribute,
    ...storedColumn(pinned, attribute),
  }));
  if (sort && !attributes.some(({ id }) => id === sort.attributeId)) {
    throw new NotFoundError(`The attribute to sort by is no longer in ${table.name}.`);
  }
  return { pinned, attributes, sort };
}

/** Text sorts as people expect (a, B, é, Z), not by code point. */
export function sortValue(attributes: readonly Attribute[], { attributeId }: SortKey): Sql {
  return isText(byId(attributes, attributeId).type)
    ? sql`${column(attributeId)} collate "und-x-icu"`
    : column(attributeId);
}

/** Nulls come last, and ties in the order that they were made. `backwards` gives exactly the reverse. */
export function orderSql({ attributes, sort }: Selection, backwards = false): Sql {
  const place = backwards ? sql`_place desc` : sql`_place`;
  if (!sort) return place;
  const direction = sort.descending === backwards ? sql`asc` : sql`desc`;
  return sql`${sortValue(attributes, sort)} ${direction} nulls ${backwards ? sql`first` : sql`last`}, ${place}`;
}
