import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import type { Difference } from './differences.js';
import { OBJECT_TYPES } from './registry.js';

/** A statement can have 65,535 parameters. */
const ROWS_PER_INSERT = 200;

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

/** For an unknown number of objects. Once it has given many ids it fetches them ahead, and those left over go unused. */
export function objectIdSupply(db: Database): () => Promise<number> {
  const ahead: number[] = [];
  let given = 0;
  return async () => {
    if (ahead.length === 0) ahead.push(...(await newObjectIds(db, 1 + Math.floor(given / 32))));
    given++;
    return ahead.shift() as number;
  };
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
    const created: object[] = [];
    const insertCreated = async (): Promise<void> => {
      if (created.length > 0)
        await db.manager
          .createQueryBuilder()
          .insert()
          .into(entity)
          .values(created.splice(0))
          .updateEntity(false)
          .execute();
    };
    for (const { action, object } of differences.filter((difference) => difference.type === type)) {
      const values: Record<string, unknown> = { ...object, revision };
      const row = Object.fromEntries(columns.map(({ propertyName }) => [propertyName, values[propertyName]])) as object;
      if (action === 'create') created.push(row);
      if (action !== 'create' || created.length === ROWS_PER_INSERT) await insertCreated();
      if (action === 'change') await db.manager.update(entity, object.id, row);
      if (action === 'delete') await db.manager.delete(entity, object.id);
    }
    await insertCreated();
  }
}
