import { In, type EntityManager } from 'typeorm';
import type { Database } from '../platform/database/database.js';
import { identifier, join, sql } from '../platform/sql.js';
import { SYSTEM_ID } from '../system/system.entity.js';
import { TABLE_TYPE } from '../table/table.type.js';
import type { ChildObject, Definitions, RootObject } from './definitions.js';
import type { ObjectType } from './object-type.js';
import { emptyTable, isKindOfTable } from './object-types.js';
import { CHILD_TYPES, ROOT_TYPES } from './registry.js';

type Revisions = [id: number, revision: number][] | null;
type Collection = ReadonlyMap<number, RootObject>;

export interface Loaded {
  /** That of the latest change. */
  readonly revision: number;
  readonly model: Definitions;
}

const COLLECTIONS = ROOT_TYPES.filter(({ extension }) => !extension);

/** The model as it stands, reading only the objects that differ from `known`, which it gives back if none do. */
export async function loadModel(db: Database, known: Loaded | undefined): Promise<Loaded> {
  // A change may commit between two of the queries, so it ends only when one look finds what it has to be current.
  for (let loaded = known; ;) {
    const [{ revision } = { revision: 0 }] = await db.prepared<{ revision: number }>(
      sql`select revision from millrace.model`,
    );
    if (revision === loaded?.revision) return loaded;
    loaded = { revision, model: await refreshed(db, loaded?.model) };
  }
}

async function refreshed(db: Database, known: Definitions | undefined): Promise<Definitions> {
  const lists = COLLECTIONS.map(({ entity, collection }) => {
    const table = identifier('millrace', db.manager.dataSource.getMetadata(entity).tableName);
    return sql`(select array_agg(array[id, revision]) from ${table}) as ${identifier(collection)}`;
  });
  const revisions = await db.row<Record<string, Revisions>>(sql`select ${join(lists)}`);
  const groups = await db.rows(sql`select id, name from millrace.user_group order by name`);
  const model: Record<string, unknown> = { groups };
  for (const type of COLLECTIONS) {
    const { collection } = type;
    const had = known && (collection === 'system' ? new Map([[SYSTEM_ID, known.system]]) : known[collection]);
    const current = await withCurrent(db.manager, type, had ?? new Map(), revisions[collection] ?? []);
    model[collection] = collection === 'system' ? current.get(SYSTEM_ID) : current;
  }
  return model as unknown as Definitions;
}

async function withCurrent(
  manager: EntityManager,
  type: ObjectType,
  known: Collection,
  revisions: NonNullable<Revisions>,
): Promise<Collection> {
  const stale = new Set(revisions.filter(([id, revision]) => known.get(id)?.revision !== revision).map(([id]) => id));
  if (stale.size === 0 && revisions.length === known.size) return known;
  const kept = revisions.flatMap(([id]) => (stale.has(id) ? [] : (known.get(id) ?? [])));
  const rows = (await manager.findBy(type.entity, { id: In([...stale]) })) as RootObject[];
  const read = type === TABLE_TYPE ? await wholeTables(manager, rows) : rows.map((row) => ({ ...row }));
  return new Map([...kept, ...read].map((object) => [object.id, object]));
}

async function wholeTables(manager: EntityManager, rows: readonly RootObject[]): Promise<RootObject[]> {
  const tables = new Map(rows.map((row) => [row.id, { ...emptyTable(TABLE_TYPE), ...row }]));
  const ids = In([...tables.keys()]);
  for (const { entity, list } of CHILD_TYPES) {
    for (const child of await manager.find(entity, { where: { tableId: ids }, order: { order: 'ASC' } })) {
      const table = tables.get((child as ChildObject).tableId) as object;
      (Reflect.get(table, list.key) as object[]).push({ ...child });
    }
  }
  for (const type of ROOT_TYPES.filter(isKindOfTable)) {
    for (const own of type.extension ? await manager.findBy(type.extension, { id: ids }) : []) {
      const { id } = own as RootObject;
      Object.assign(tables.get(id) as object, own, { kind: type.declaration.name }, type.fixed?.(id));
    }
  }
  return [...tables.values()];
}
