import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { sql } from '../sql.js';
import { UserError } from '../user-error.js';
import { counted } from '../wording.js';
import { isListening, isReady, PORT, SUPERUSER, type Cluster } from './cluster.js';
import { loggedFailure } from './failure.js';
import { PATIENCE_MS, POLL_MS, withClusterLock } from './lock.js';
import { serverProcess } from './server-process.js';

/** Long enough for the sessions of a command that has just ended to close. */
const CLOSING_MS = 3000;

/** False where it was not running. */
export function stopCluster(cluster: Cluster, socketFolder: string, force: boolean): Promise<boolean> {
  return withClusterLock(cluster, async () => {
    const pid = await serverProcess(cluster);
    if (pid === undefined) {
      if (!(await isListening(socketFolder))) return false;
      throw new UserError('The private database was started by hand or in another container. Stop it there.');
    }
    if (!force && (await isReady(cluster, socketFolder))) await refuseIfInUse(socketFolder);
    // PostgreSQL's fast shutdown: it rolls back open transactions and writes a checkpoint.
    process.kill(pid, 'SIGINT');
    const giveUpAt = Date.now() + PATIENCE_MS;
    while ((await serverProcess(cluster)) === pid) {
      if (Date.now() > giveUpAt) throw await loggedFailure('The private database did not stop.', cluster.log);
      await sleep(POLL_MS);
    }
    return true;
  });
}

async function refuseIfInUse(socketFolder: string): Promise<void> {
  const client = new pg.Client({ host: socketFolder, port: PORT, user: SUPERUSER, database: 'postgres', ssl: false });
  const others = sql`
    select from pg_stat_activity where backend_type = 'client backend' and pid <> pg_backend_pid()`;
  await client.connect();
  try {
    const giveUpAt = Date.now() + CLOSING_MS;
    for (;;) {
      const { rowCount } = await client.query(others.text);
      if (!rowCount) return;
      if (Date.now() > giveUpAt) {
        throw new UserError(
          `The private database is in use, with ${counted(rowCount, 'connection')}. Stop the portal and other commands first.`,
        );
      }
      await sleep(POLL_MS);
    }
  } finally {
    await client.end();
  }
}
