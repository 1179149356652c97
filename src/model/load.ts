import { In } from 'typeorm';
import { PipeEntity } from '../pipe/pipe.entity.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { AttributeEntity } from '../table/attribute.entity.js';
import type { TableChild } from '../table/table-child.js';
import { TableEntity } from '../table/table.entity.js';
import type { Definitions, TableDefinition } from './definitions.js';

/** The model as it stands, reading only the tables that differ from `known`, which it gives back if none do. */
export async function loadModel(db: Database, known: Definitions): Promise<Definitions> {
  // A change may commit between two of the queries, so it ends only when one look finds every revision current.
  for (let model = known; ;) {
    const revisions = await db.rows<{ id: number; revision: number }>(sql`select id, revision from millrace."table"`);
    const stale = revisions.filter(({ id, revision }) => model.get(id)?.revision !== revision).map(({ id }) => id);
    if (stale.length === 0 && revisions.length === model.size) return model;
    const [previous, loaded] = [model, await loadTables(db, stale)];
    const tables = revisions.flatMap(({ id }) => loaded.get(id) ?? previous.get(id) ?? []);
    model = new Map(tables.map((table) => [table.id, table]));
  }
}

async function loadTables({ manager }: Database, ids: readonly number[]): Promise<Definitions> {
  const tables = await manager.findBy(TableEntity, { id: In(ids) });
  const children = { where: { tableId: In(ids) }, order: { order: 'ASC' as const } };
  const attributes = byTable(await manager.find(AttributeEntity, children));
  const pipes = byTable(await manager.find(PipeEntity, children));
  const whole = (table: TableEntity): TableDefinition => ({
    ...table,
    attributes: attributes.get(table.id) ?? [],
    pipes: pipes.get(table.id) ?? [],
  });
  return new Map(tables.map((table) => [table.id, whole(table)]));
}

function byTable<Child extends TableChild>(children: readonly Child[]): Map<number, Child[]> {
  const lists = new Map<number, Child[]>();
  for (const child of children) {
    const list = lists.get(child.tableId) ?? [];
    list.push({ ...child });
    lists.set(child.tableId, list);
  }
  return lists;
}
