import type { DataSource } from 'typeorm';
import { sql } from '../sql.js';
import { UserError } from '../user-error.js';
import { Database } from './database.js';
import { migrate, type BeforeUpgrade } from './migrate.js';
import { sqlState } from './sql-state.js';

const INSUFFICIENT_PRIVILEGE = '42501';

/** Connects, checks that the server will do, and migrates. */
export function connect(dataSource: DataSource, beforeUpgrade?: BeforeUpgrade): Promise<DataSource> {
  return open(dataSource, () => migrate(dataSource, beforeUpgrade));
}

/** Connects and checks that the server will do. If `prepare` fails, it disconnects again. */
export async function open(dataSource: DataSource, prepare?: () => Promise<void>): Promise<DataSource> {
  await dataSource.initialize().catch((error: NodeJS.ErrnoException) => {
    if (!error.code) throw error;
    throw new UserError(`Cannot connect to PostgreSQL: ${error.message || error.code}. Check DATABASE_URL.`);
  });
  try {
    const db = new Database(dataSource.manager);
    await requireSuitableServer(db);
    await prepare?.();
    return dataSource;
  } catch (error) {
    await dataSource.destroy();
    if (sqlState(error) !== INSUFFICIENT_PRIVILEGE) throw error;
    throw new UserError(
      "The role in DATABASE_URL may not create Millrace's schemas. Make it the owner of the database.",
    );
  }
}

async function requireSuitableServer(db: Database): Promise<void> {
  const met = await db.row<Record<string, boolean>>(sql`
    select current_setting('server_version_num')::integer >= 150000 as "PostgreSQL 15 or later",
      current_setting('server_encoding') = 'UTF8' as "a database whose encoding is UTF8",
      exists (select from pg_collation where collname = 'und-x-icu') as "a PostgreSQL that was built with ICU"`);
  const missing = Object.keys(met).filter((need) => !met[need]);
  if (missing.length > 0) throw new UserError(`Millrace needs ${missing.join(', and ')}.`);
}
