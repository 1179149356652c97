import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import type { Difference } from './differences.js';
import { OBJECT_TYPES } from './registry.js';

/** Ids are shared by all object types, and are never used twice. */
export async function newObjectIds(db: Database, count: number): Promise<number[]> {
  const rows = await db.rows<{ id: number }>(
    sql`select nextval('millrace.object_id')::integer as id from generate_series(1, ${count})`,
  );
  return rows.map(({ id }) => id);
}

export async function newObjectId(db: Database): Promise<number> {
  return (await newObjectIds(db, 1))[0] as number;
}

export async function storeDifferences(db: Database, differences: readonly Difference[]): Promise<void> {
  if (differences.length === 0) return;
  const { revision } = await db.row<{ revision: number }>(sql`
    with changed as (update millrace.model set revision = nextval('millrace.revision') returning revision)
    select revision from changed`);
  const targets = OBJECT_TYPES.flatMap((type) =>
    [type.entity, ...(type.extension ? [type.extension] : [])].map((entity) => ({ type, entity })),
  );
  for (const { type, entity } of targets) {
    const { columns } = db.manager.dataSource.getMetadata(entity);
    for (const { action, object } of differences.filter((difference) => difference.type === type)) {
      const values: Record<string, unknown> = { ...object, revision };
      const row = Object.fromEntries(columns.map(({ propertyName }) => [propertyName, values[propertyName]])) as object;
      if (action === 'create') await db.manager.insert(entity, row);
      else if (action === 'change') await db.manager.update(entity, object.id, row);
      else await db.manager.delete(entity, object.id);
    }
  }
}
