import type { Database } from './database.js';

/** Records are written at up to 200 MB a second, and the log's buffers hold 16 MB. */
const INTERVAL_MS = 25;

let writers = 0;
let timer: NodeJS.Timeout | undefined;
let isWaking = false;

/**
 * For a statement that writes many records. PostgreSQL's log writer sleeps until something commits, and meanwhile such
 * statements queue to write the log themselves, a page at a time. So empty transactions keep it awake.
 */
export async function withLogWriterAwake<T>(db: Database, work: () => Promise<T>): Promise<T> {
  if (writers++ === 0) timer = setInterval(() => void wake(db), INTERVAL_MS);
  try {
    return await work();
  } finally {
    if (--writers === 0) clearInterval(timer);
  }
}

/** It only saves time, so it waits for no connection, and its failure is no one's concern. */
async function wake({ pool }: Database): Promise<void> {
  if (isWaking || pool.idleCount === 0) return;
  isWaking = true;
  await pool.query('select pg_current_xact_id()').catch(() => undefined);
  isWaking = false;
}
