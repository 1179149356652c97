import { MigrationExecutor, type DataSource } from 'typeorm';
import { identifier, sql } from '../sql.js';
import { UserError } from '../user-error.js';
import { Database } from './database.js';
import { LOCK_SPACE } from './locks.js';
import { JOBS_SCHEMA, OWN_SCHEMA, RESTORING_SCHEMA } from './schemas.js';

/** Runs before a database that an older version made is changed. If it fails, nothing is. `db` is the pool. */
export type BeforeUpgrade = (db: Database) => Promise<void>;

/** Brings the database up to date. Any number of processes may call it at once. */
export async function migrate(dataSource: DataSource, beforeUpgrade?: BeforeUpgrade): Promise<void> {
  const pool = new Database(dataSource.manager);
  if (isCurrent(pool, await appliedMigrations(pool))) return;
  await pool.transaction(async (db) => {
    await db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.migration}, 0)`);
    const applied = await appliedMigrations(db);
    if (isCurrent(db, applied)) return;
    if (applied.length > 0) await beforeUpgrade?.(pool);
    await applyMigrations(db);
  });
}

/** In a transaction. */
export async function applyMigrations(db: Database): Promise<void> {
  const { dataSource, queryRunner } = db.manager;
  const { runMigrations } = await import('graphile-worker');
  await runMigrations({ connectionString: connectionString(dataSource), schema: JOBS_SCHEMA });
  await db.execute(sql`create schema if not exists ${identifier(OWN_SCHEMA)}`);
  await new MigrationExecutor(dataSource, queryRunner).executePendingMigrations();
}

/** None for an empty database. Refuses one that this program must not touch. Every command starts with it. */
export async function appliedMigrations(db: Database): Promise<string[]> {
  // From the tables, since `to_regclass` may answer from what it knew before the wait for the lock.
  const { isInstalled, isRestoring } = await db.row<{ isInstalled: boolean; isRestoring: boolean }>(sql`
    select exists (select from pg_tables where schemaname = ${OWN_SCHEMA} and tablename = 'migrations') as "isInstalled",
      exists (select from pg_namespace where nspname = ${RESTORING_SCHEMA}) as "isRestoring"`);
  if (isRestoring) {
    throw new UserError(
      'A backup is being restored into this database. If that was interrupted, restore it again into an empty database and data folder.',
    );
  }
  if (!isInstalled) return [];
  const rows = await db.rows<{ name: string }>(sql`select name from ${identifier(OWN_SCHEMA, 'migrations')}`);
  const applied = rows.map(({ name }) => name);
  refuseNewer(db, applied, 'The database');
  return applied;
}

export function refuseNewer(db: Database, applied: readonly string[], subject: string): void {
  const known = knownMigrations(db);
  if (applied.every((name) => known.includes(name))) return;
  throw new UserError(`${subject} is from a newer version of Millrace than this one. Use that version or a later one.`);
}

function isCurrent(db: Database, applied: readonly string[]): boolean {
  return knownMigrations(db).every((name) => applied.includes(name));
}

function knownMigrations(db: Database): string[] {
  return db.manager.dataSource.migrations.map((migration) => migration.constructor.name);
}

function connectionString({ options }: DataSource): string | undefined {
  return options.type === 'postgres' ? options.url : undefined;
}
