import { isDeepStrictEqual } from 'node:util';
import { idArray } from '../engine/storage/segment.js';
import { tableWithId, withTable, type Definitions } from '../model/definitions.js';
import type { Difference } from '../model/differences.js';
import { allRoots, partsOf } from '../model/locate.js';
import { typeOfTable } from '../model/object-types.js';
import type { Database } from '../platform/database/database.js';
import { join, sql, type Sql } from '../platform/sql.js';
import { nounOf } from '../property-tab/declaration.js';
import { keepsTo, restrictionsOf } from './restrictions.js';

/** A row of `millrace.restriction`. The bar `part` is for the children of hidden tables, which only the audit asks about. */
interface Row {
  readonly bar: string;
  readonly groupIds: readonly number[];
  readonly objectIds: Set<number>;
  readonly setBy: Set<string>;
}

/**
 * Keeps what the restrictions come to, a row for each list of groups, so that the query which finds a request's user
 * also finds what they are barred from. A deleted object's stay, for its logs, audit entries and kept records.
 */
export async function storeRestrictions(
  db: Database,
  before: Definitions,
  after: Definitions,
  differences: readonly Difference[],
): Promise<void> {
  const idsOf = (wanted: Difference['action']): Difference[] => differences.filter(({ action }) => action === wanted);
  const [old, current] = [rowsOf(before), rowsOf(after)];
  if (isDeepStrictEqual(old, current)) return;
  const deleted = new Map(idsOf('delete').map(({ object, type }) => [object.id, type]));
  const kept = old.flatMap((row) => {
    const ids = [...row.objectIds].filter((id) => deleted.has(id) && (row.bar === 'part') === !!deleted.get(id)?.list);
    return ids.length > 0 ? { ...row, objectIds: new Set(ids) } : [];
  });
  const values = [...current.map((row) => valuesOf(row, false)), ...kept.map((row) => valuesOf(row, true))];
  await db.execute(sql`delete from millrace.restriction where not is_deleted`);
  if (values.length > 0) await db.execute(sql`insert into millrace.restriction values ${join(values)}`);
}

/**
 * For a deleted table that is put back. It may have lost the application or the input that restricted it, and then gets
 * a list of its own. Gives nothing where it is as restricted as it was.
 */
export async function restrictedAgain(db: Database, model: Definitions, id: number): Promise<Definitions | undefined> {
  const rows = await db.rows<{ bar: string; groupIds: number[] }>(
    sql`select bar, group_ids as "groupIds" from millrace.restriction where is_deleted and ${id} = any (object_ids)`,
  );
  const table = tableWithId(model, id);
  const back = idArray(partsOf(typeOfTable(table), table).map(({ object }) => object.id));
  await db.execute(sql`
    update millrace.restriction set object_ids = array(select unnest(object_ids) except select unnest(${back}))
    where is_deleted and object_ids && ${back}`);
  const lists = rows.flatMap(({ bar, groupIds }) => (bar === 'view' ? [groupIds] : []));
  if (lists.every((groupIds) => keepsTo(restrictionsOf(model), id, groupIds))) return undefined;
  const viewedBy = model.groups.flatMap((group) => (lists.every((list) => list.includes(group.id)) ? group.id : []));
  return withTable(model, { ...table, viewedBy });
}

function rowsOf(model: Definitions): Row[] {
  const restrictions = restrictionsOf(model);
  if (restrictions.length === 0) return [];
  const roots = new Map(allRoots(model).map((located) => [located.root.id, located]));
  const rows = new Map<string, Row>();
  const rowFor = (bar: string, groupIds: readonly number[]): Row => {
    const key = `${bar} ${groupIds.join()}`;
    const row = rows.get(key) ?? { bar, groupIds, objectIds: new Set(), setBy: new Set() };
    rows.set(key, row);
    return row;
  };
  for (const { bar, groupIds, objectIds, setBy } of restrictions) {
    const row = rowFor(bar, groupIds);
    for (const id of objectIds) row.objectIds.add(id);
    const own = `${nounOf(setBy.type.declaration)} ${setBy.object.name}`;
    row.setBy.add(setBy.type.list ? `${setBy.root.name}, ${own}` : own);
  }
  for (const { groupIds, objectIds } of [...rows.values()].filter(({ bar }) => bar === 'view')) {
    const parts = rowFor('part', groupIds).objectIds;
    for (const id of objectIds) {
      const found = roots.get(id);
      if (!found) parts.add(id);
      else for (const { object } of partsOf(found.type, found.root).slice(1)) parts.add(object.id);
    }
  }
  return [...rows.values()];
}

function valuesOf({ bar, groupIds, objectIds, setBy }: Row, isDeleted: boolean): Sql {
  return sql`(${bar}, ${idArray(groupIds)}, ${`{${[...objectIds].join()}}`}::integer[], array[${join([...setBy])}]::text[], ${isDeleted})`;
}
