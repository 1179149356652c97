import pg from 'pg';
import { inject } from 'vitest';
import { identifier, sql } from '../../src/platform/sql.js';
import { afterFile } from './clean-up.js';
import { execute, uniqueName, withDatabase } from './database-server.js';

/** A migrated database of the caller's own, dropped after the test file. */
export async function testDatabase() {
  const { serverUrl, template, sessionOptions } = inject('postgres');
  const name = uniqueName(template);
  await execute(serverUrl, sql`create database ${identifier(name)} template ${identifier(template)}`);
  const url = withDatabase(serverUrl, name);
  const pool = new pg.Pool({ connectionString: url, options: sessionOptions });
  afterFile(async () => {
    // The pool reports its end before its sockets close, so the drop may still cut one off.
    pool.on('error', () => undefined);
    if (!pool.ending) await pool.end();
    await execute(serverUrl, sql`drop database ${identifier(name)} with (force)`);
  });
  return { url, pool };
}
