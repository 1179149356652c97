import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import type { Database } from '../platform/database/database.js';
import { findClientProgram } from '../platform/postgres/programs.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';

const SHOWN_LINES = 5;

export class ProgramError extends UserError {}

export interface ClientProgram {
  readonly version: number;
  /** Gives its output, and throws at the end of that if it failed. */
  run(args: readonly string[], signal?: AbortSignal): AsyncIterable<Buffer>;
}

/** One of PostgreSQL's programs that suits the server at `url`, to which `db` is connected. */
export async function clientProgram(
  name: 'pg_dump' | 'pg_restore',
  db: Database,
  url: string,
  leastVersion = 0,
): Promise<ClientProgram> {
  const { needed } = await db.row<{ needed: number }>(
    sql`select greatest(current_setting('server_version_num')::integer / 10000, ${leastVersion}) as needed`,
  );
  const found = await findClientProgram(name, needed);
  if (!found)
    throw new UserError(`This needs ${name}, version ${needed} or later. Install PostgreSQL's client programs.`);
  return {
    version: found.version,
    async *run(args, signal): AsyncIterable<Buffer> {
      signal?.throwIfAborted();
      const child = spawn(found.path, ['--dbname=postgresql://', '--no-password', ...args], {
        env: { ...process.env, ...connectionVariables(url) },
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      const stop = (): void => void child.kill();
      signal?.addEventListener('abort', stop);
      const ended = Promise.all([text(child.stderr), once(child, 'close')]);
      try {
        yield* child.stdout;
        const [complaint] = await ended;
        signal?.throwIfAborted();
        if (child.exitCode !== 0)
          throw new ProgramError(`${name} failed.`, complaint.trim().split('\n').slice(0, SHOWN_LINES));
      } finally {
        signal?.removeEventListener('abort', stop);
        stop();
      }
    },
  };
}

/** The address as the driver reads it. An argument would show the password to everyone on the machine. */
function connectionVariables(url: string): NodeJS.ProcessEnv {
  const { host, port, user, password, database, ssl } = new pg.Client(url);
  const query = new URLSearchParams(url.split('?')[1]);
  const given = ['sslmode', 'sslrootcert', 'sslcert', 'sslkey'].flatMap((name) =>
    query
      .getAll(name)
      .map((value): [string, string] => [`PG${name.toUpperCase()}`, value.replace(/^no-verify$/, 'require')]),
  );
  return {
    PGHOST: host,
    PGHOSTADDR: undefined,
    PGSERVICE: undefined,
    PGPORT: String(port),
    PGUSER: user,
    PGPASSWORD: password ?? undefined,
    PGDATABASE: database,
    PGSSLMODE: ssl ? 'require' : 'prefer',
    ...Object.fromEntries(given),
  };
}
