import { isDeepStrictEqual } from 'node:util';
import type { Context } from '../../platform/context.js';
import { FieldError } from '../../platform/field-error.js';
import { findNamed, suggestion } from '../../platform/names.js';
import { quoted } from '../../platform/wording.js';
import { auditAttributesOf } from '../changes/audit-attributes.js';
import { readableAttributes, UID, type Attribute, type Model, type Table } from '../model.js';
import { overtaken } from '../reading/overtaken.js';
import { select } from '../reading/selection.js';
import { keyAttributes } from '../recordsets/primary-key.js';
import { chooseSides, type Ends, type Sides } from './sides.js';

/** Attributes are given by name. */
export interface CompareRequest extends Ends {
  /** What says that two records are the same one. Unless given, the primary key. */
  readonly key?: readonly string[];
  /** Their changes do not count. */
  readonly ignore?: readonly string[];
}

export interface Comparison extends Sides {
  readonly context: Context;
  readonly model: Model;
  readonly table: Table;
  /** All that a record has, with the types that they are stored in. */
  readonly attributes: readonly Attribute[];
  /** Empty where one has yet to be chosen. */
  readonly key: readonly Attribute[];
  /** Those whose changes count. */
  readonly compared: readonly Attribute[];
}

/** Pins both sides, and reads no record. */
export async function openComparison(
  context: Context,
  model: Model,
  table: Table,
  request: CompareRequest,
): Promise<Comparison> {
  const { attributes, pinned } = await select(context, table, {});
  const primaryKey = attributes.filter(({ id }) => keyAttributes(table).some((each) => each.id === id));
  const chosen = named(table, attributes, 'key', request.key);
  const ignored = named(table, attributes, 'ignore', request.ignore);
  const given = chosen.length > 0 ? chosen : primaryKey;
  // No two recordsets of an All table share a primary key, so side by side they would have nothing in common.
  const isPrimary = primaryKey.length > 0 && primaryKey.every((each) => given.includes(each));
  const sides = await chooseSides(context, model, table, request, isPrimary && table.defaultDataRange === 'all');
  if (![sides.before, sides.after].every((side) => isDeepStrictEqual(side.pinned.shape, pinned.shape)))
    throw overtaken();
  const key = given.length > 0 ? given : attributes.filter(({ id }) => id === UID.id && sharesUids(sides));
  const uncounted = new Set([UID, ...auditAttributesOf(table).keys(), ...key, ...ignored].map(({ id }) => id));
  return {
    ...sides,
    context,
    model,
    table,
    attributes,
    key,
    compared: attributes.filter(({ id }) => !uncounted.has(id)),
  };
}

function named(table: Table, among: readonly Attribute[], field: string, names: readonly string[] = []): Attribute[] {
  const found = names.map((name) => {
    const attribute = findNamed(among, name);
    if (attribute) return attribute;
    const known = readableAttributes(table).map((each) => each.name);
    throw new FieldError(field, `${table.name} has no attribute ${quoted(name)}.${suggestion(name, known)}`);
  });
  return [...new Set(found)];
}

/** Without a primary key, a record keeps its UID through corrections, but each run or import gives new ones. */
function sharesUids({ before: { pinned: before }, after: { pinned: after } }: Sides): boolean {
  return before.records === 0 || after.records === 0 || isDeepStrictEqual(before.parentIds, after.parentIds);
}
