import { appendFile } from 'node:fs/promises';
import pg from 'pg';
import { clusterIn, readIfPresent } from '../../src/platform/postgres/cluster.js';
import { resolveDatabaseUrl, stopPrivateDatabase } from '../../src/platform/postgres/database-url.js';
import { serverProcess } from '../../src/platform/postgres/server-process.js';
import type { Sql } from '../../src/platform/sql.js';
import { until } from './patience.js';

/** The soak's own PostgreSQL. Millrace knows it only by its address, and so cannot start it again. */
export class DatabaseServer {
  url = '';

  constructor(private readonly dataDir: string) {}

  async start(): Promise<void> {
    // Each start begins a new log.
    const { log } = clusterIn(this.dataDir);
    const earlier = await readIfPresent(log);
    if (earlier) await appendFile(`${log}.earlier`, earlier);
    this.url = await resolveDatabaseUrl({ databaseUrl: undefined, dataDir: this.dataDir });
  }

  async stop(): Promise<void> {
    await stopPrivateDatabase({ dataDir: this.dataDir }, { force: true });
  }

  /** With no checkpoint, so the next start recovers from the log, and empties unlogged tables. */
  async stopImmediately(): Promise<void> {
    const cluster = clusterIn(this.dataDir);
    const pid = await serverProcess(cluster);
    if (pid === undefined) throw new Error('PostgreSQL has stopped by itself.');
    process.kill(pid, 'SIGQUIT');
    await until('PostgreSQL to stop', async () => (await serverProcess(cluster)) === undefined);
  }

  async rows<Row extends pg.QueryResultRow>(statement: Sql): Promise<Row[]> {
    // A lost connection also fails the statement.
    const client = new pg.Client({ connectionString: this.url, application_name: 'soak' }).on('error', () => undefined);
    await client.connect();
    return (await client.query<Row>(statement.text).finally(() => client.end())).rows;
  }

  /** For a statement that gives one column of text. */
  async lines(statement: Sql): Promise<string[]> {
    return (await this.rows<Record<string, string>>(statement)).flatMap((row) => Object.values(row));
  }
}
