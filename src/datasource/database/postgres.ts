import pg from 'pg';
import { readPostgres } from './postgres-read.js';
import { writePostgres } from './postgres-write.js';
import type { DatabaseTarget, OpenSession } from './session.js';
import { tlsOptions } from './tls.js';
import { CONNECT_SECONDS, type Watch } from './watch.js';

export async function openPostgres(target: DatabaseTarget, watch: Watch): Promise<OpenSession> {
  const client = await connect(target);
  const started = client.query<{ pid: number; version: string }>(
    `select pg_backend_pid() as pid, current_setting('server_version') as version, set_config('TimeZone', $1, false),
      set_config('DateStyle', 'ISO, YMD', false), set_config('extra_float_digits', '3', false),
      set_config('client_encoding', 'UTF8', false), set_config('bytea_output', 'hex', false)`,
    [target.timeZone],
  );
  const { rows } = await watch.wait(started).catch((error: unknown) => {
    client.connection.stream.destroy();
    throw error;
  });
  const [server] = rows;
  return {
    version: () => Promise.resolve(`PostgreSQL ${server?.version.split(' ')[0]}`),
    read: (statement, consume, options = {}) => readPostgres(client, watch, statement, consume, options),
    write: (writing) => writePostgres(client, watch, writing),
    close: () => client.end(),
    abandon: async (): Promise<void> => {
      client.connection.stream.destroy();
      // A server notices a lost connection only when it next writes to it.
      const other = await connect(target, CONNECT_SECONDS * 1000);
      await other
        .query(`select pg_cancel_backend(pid) from pg_stat_activity where pid = $1 and application_name = 'Millrace'`, [
          server?.pid,
        ])
        .finally(() => other.end());
    },
  };
}

async function connect(target: DatabaseTarget, queryTimeout?: number): Promise<pg.Client> {
  const { host, port, database, userName, password } = target;
  // Whatever is left out or empty, `pg` takes from Millrace's own environment, its password included.
  const client = new pg.Client({
    host,
    port,
    database,
    user: userName,
    password: (): string => {
      if (!password) throw new Error('The server asks for a password, and none is saved');
      return password.reveal();
    },
    ssl: tlsOptions(target) ?? false,
    application_name: 'Millrace',
    keepAlive: true,
    connectionTimeoutMillis: Math.min(CONNECT_SECONDS, target.timeoutSeconds) * 1000,
    query_timeout: queryTimeout,
  });
  // A lost connection also fails the statement in hand, or the next.
  client.on('error', () => undefined);
  await client.connect().catch((error: unknown) => {
    client.connection.stream.destroy();
    throw error;
  });
  return client;
}
