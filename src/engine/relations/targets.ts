import type { Context } from '../../platform/context.js';
import type { TextRow } from '../../platform/database/database.js';
import { may } from '../../platform/permissions.js';
import { join, sql } from '../../platform/sql.js';
import { byId, readableAttributes, UID, type Attribute, type Model, type Table } from '../model.js';
import { select, type Selection } from '../reading/selection.js';
import { shown } from '../reading/shown.js';
import { column } from '../storage/physical.js';
import { recordsHavingSql } from './having.js';
import type { Link } from './links.js';

/** The record that a foreign key refers to. */
export interface Target {
  readonly uid: string;
  /** Its Display Name, or else its key. */
  readonly name: string;
}

/** A link whose target is read as it was pinned, if it was, and otherwise as it stands. */
type Followed = Link & { readonly selection?: Selection };

/** For a page: the stored values of the active records that these stored keys name, by key, found through an index. */
export async function readTargets(
  context: Context,
  { target, key, selection }: Followed,
  keys: readonly (string | null | undefined)[],
  attributeIds: readonly number[],
): Promise<{ attributes: Attribute[]; records: Map<string, TextRow> }> {
  const { pinned, attributes: all } = selection ?? (await select(context, target, {}));
  const attributes = attributeIds.map((id) => byId([...all, UID], id));
  const wanted = [...new Set(keys)].filter((value) => value != null);
  if (wanted.length === 0) return { attributes, records: new Map() };
  const found = await recordsHavingSql(context.db, pinned, key, wanted, attributes);
  const rows = await context.db.textRows(
    sql`select ${join([sql`_at`, ...attributeIds.map(column)])} from (${found}) found`,
  );
  return { attributes, records: new Map(rows.map(([at, ...values]) => [wanted[Number(at)] ?? '', values])) };
}

/** By stored key. A key that names no active record, or none that the actor may view, has no entry. */
export async function displayNames(
  context: Context,
  model: Model,
  link: Followed,
  keys: readonly (string | null | undefined)[],
): Promise<Map<string, Target>> {
  if (!may(context.actor, 'view', link.target)) return new Map();
  const ids = [UID, link.key, ...displayAttributes(link.target)].map(({ id }) => id);
  const { attributes, records } = await readTargets(context, link, keys, ids);
  const [, key = link.key, ...display] = attributes;
  return new Map(
    [...records].map(([stored, [uid, value, ...values]]) => {
      const name = displayName(model, display, values) ?? shown(key, value, model.system) ?? '';
      return [stored, { uid: uid ?? '', name }];
    }),
  );
}

/** Those that have Display Name ticked, in the table's order. */
export function displayAttributes(table: Pick<Table, 'attributes'>): Attribute[] {
  return readableAttributes(table).filter((attribute) => attribute.displayName);
}

/** The values with spaces between them. Null where there are none. */
export function displayName(model: Model, attributes: readonly Attribute[], values: TextRow): string | null {
  const parts = attributes.map((attribute, at) => shown(attribute, values[at], model.system));
  return parts.filter(Boolean).join(' ') || null;
}
