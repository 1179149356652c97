import { In, type EntityManager } from 'typeorm';
import { FileTableEntity } from '../file-table/file-table.entity.js';
import { fixedParts } from '../file-table/fixed-parts.js';
import { PipeEntity } from '../pipe/pipe.entity.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { SequenceEntity } from '../sequence/sequence.entity.js';
import { SYSTEM_ID, SystemEntity } from '../system/system.entity.js';
import { AttributeEntity } from '../table/attribute.entity.js';
import type { TableChild } from '../table/table-child.js';
import { TableEntity } from '../table/table.entity.js';
import type { Definitions, RootObject, SequenceDefinition, TableDefinition } from './definitions.js';

type Revisions = [id: number, revision: number][] | null;

/** The model as it stands, reading only the objects that differ from `known`, which it gives back if none do. */
export async function loadModel(db: Database, known: Definitions | undefined): Promise<Definitions> {
  // A change may commit between two of the queries, so it ends only when one look finds every revision current.
  for (let model = known; ;) {
    const revisions = await db.row<{ tables: Revisions; sequences: Revisions; system: number }>(sql`
      select (select array_agg(array[id, revision]) from millrace."table") as tables,
        (select array_agg(array[id, revision]) from millrace.sequence) as sequences,
        (select revision from millrace.system) as system`);
    const tables = await refreshed(model?.tables ?? new Map<number, TableDefinition>(), revisions.tables, (ids) =>
      loadTables(db.manager, ids),
    );
    const sequences = await refreshed(
      model?.sequences ?? new Map<number, SequenceDefinition>(),
      revisions.sequences,
      (ids) => loadSequences(db.manager, ids),
    );
    const system =
      model?.system.revision === revisions.system
        ? model.system
        : { ...(await db.manager.findOneByOrFail(SystemEntity, { id: SYSTEM_ID })) };
    if (tables === model?.tables && sequences === model.sequences && system === model.system) return model;
    model = { tables, sequences, system };
  }
}

async function refreshed<Root extends RootObject>(
  known: ReadonlyMap<number, Root>,
  revisions: Revisions,
  load: (ids: number[]) => Promise<Root[]>,
): Promise<ReadonlyMap<number, Root>> {
  const stale = new Set(
    (revisions ?? []).filter(([id, revision]) => known.get(id)?.revision !== revision).map(([id]) => id),
  );
  if (stale.size === 0 && (revisions?.length ?? 0) === known.size) return known;
  const kept = (revisions ?? []).flatMap(([id]) => (stale.has(id) ? [] : (known.get(id) ?? [])));
  return new Map([...kept, ...(await load([...stale]))].map((object) => [object.id, object]));
}

async function loadSequences(manager: EntityManager, ids: readonly number[]): Promise<SequenceDefinition[]> {
  return (await manager.findBy(SequenceEntity, { id: In(ids) })).map((sequence) => ({ ...sequence }));
}

async function loadTables(manager: EntityManager, ids: readonly number[]): Promise<TableDefinition[]> {
  const tables = await manager.findBy(TableEntity, { id: In(ids) });
  const children = { where: { tableId: In(ids) }, order: { order: 'ASC' as const } };
  const attributes = byTable(await manager.find(AttributeEntity, children));
  const pipes = byTable(await manager.find(PipeEntity, children));
  const fileTables = new Map((await manager.findBy(FileTableEntity, { id: In(ids) })).map((each) => [each.id, each]));
  return tables.map((table) => ({
    ...table,
    attributes: attributes.get(table.id) ?? [],
    pipes: pipes.get(table.id) ?? [],
    ...(fileTables.has(table.id) && { ...fileTables.get(table.id), ...fixedParts(table.id) }),
  }));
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
