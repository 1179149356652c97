import { setTimeout as sleep } from 'node:timers/promises';
import { isDatabaseAway } from '../platform/database/away.js';
import type { Database } from '../platform/database/database.js';
import { revivePrivateDatabase } from '../platform/postgres/database-url.js';
import type { Settings } from '../platform/settings.js';
import { sql } from '../platform/sql.js';
import { faultLog } from '../platform/web/fault-log.js';

const PATIENCE_MS = 5000;
const LOOK_MS = 2000;

export function isReachable(db: Database): Promise<boolean> {
  const answered = db.execute(sql`select 1`).then(
    () => true,
    () => false,
  );
  return Promise.race([answered, sleep(PATIENCE_MS, false, { ref: false })]);
}

/** Keeps the process alive while the database is away, and logs that once. Pools reconnect by themselves. */
export async function watchDatabase(db: Database, settings: Settings, stopping: AbortSignal): Promise<void> {
  // The queue does not await the statement that ends a job. `freeAbandonedJobs` makes up for one that failed.
  process.on('unhandledRejection', (error) => {
    if (!isDatabaseAway(error)) throw error;
  });
  let wasThere = true;
  while (await sleep(LOOK_MS, true, { signal: stopping, ref: false }).catch(() => false)) {
    const isThere = await isReachable(db);
    if (isThere !== wasThere) faultLog[isThere ? 'warn' : 'error'](`The database is ${isThere ? 'back' : 'away'}`);
    if (!isThere && !stopping.aborted)
      await revivePrivateDatabase(settings).catch((error: unknown) => faultLog.error(error));
    wasThere = isThere;
  }
}
