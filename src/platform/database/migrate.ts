import { MigrationExecutor, type DataSource } from 'typeorm';
import { identifier, sql } from '../sql.js';
import { Database } from './database.js';
import { LOCK_SPACE } from './locks.js';
import { JOBS_SCHEMA, OWN_SCHEMA } from './schemas.js';

/** Brings the database up to date. Any number of processes may call it at once. */
export async function migrate(dataSource: DataSource): Promise<void> {
  if (await isCurrent(dataSource)) return;
  await new Database(dataSource.manager).transaction(async (db) => {
    await db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.migration}, 0)`);
    const { runMigrations } = await import('graphile-worker');
    await runMigrations({ connectionString: connectionString(dataSource), schema: JOBS_SCHEMA });
    await db.execute(sql`create schema if not exists ${identifier(OWN_SCHEMA)}`);
    await new MigrationExecutor(dataSource, db.manager.queryRunner).executePendingMigrations();
  });
}

function connectionString({ options }: DataSource): string | undefined {
  return options.type === 'postgres' ? options.url : undefined;
}

/** Cheaper than asking TypeORM, and every command starts with it. */
async function isCurrent(dataSource: DataSource): Promise<boolean> {
  const db = new Database(dataSource.manager);
  const { ready } = await db.row<{ ready: boolean }>(
    sql`select to_regclass(${`${OWN_SCHEMA}.migrations`}) is not null as ready`,
  );
  if (!ready) return false;
  const applied = await db.rows<{ name: string }>(sql`select name from ${identifier(OWN_SCHEMA, 'migrations')}`);
  return dataSource.migrations.every((migration) => applied.some(({ name }) => name === migration.constructor.name));
}
