import { lock } from 'proper-lockfile';
import { join } from 'node:path';
import { UserError } from '../user-error.js';
import type { Cluster } from './cluster.js';

/** Replaying the log after a crash can take minutes. */
export const PATIENCE_MS = 600_000;
export const POLL_MS = 25;

/** One command at a time creates, starts or stops a cluster. The lock of one that was killed lapses in ten seconds. */
export async function withClusterLock<T>({ home }: Cluster, work: () => Promise<T>): Promise<T> {
  const lockfilePath = join(home, 'lock');
  // A lock is lost when its holder is suspended. PostgreSQL's own interlock still rules out a second server.
  const options = { lockfilePath, stale: 10_000, update: 1000, onCompromised: (): void => undefined };
  const retries = { retries: PATIENCE_MS / 100, factor: 1, minTimeout: 100 };
  // The first try is made alone, because the library would also retry an error that waiting cannot cure.
  const release = await lock(home, options).catch(async (error: NodeJS.ErrnoException) => {
    if (error.code !== 'ELOCKED') throw error;
    return lock(home, { ...options, retries }).catch(() => {
      throw new UserError(`Another command is still starting or stopping the private database in ${home}.`);
    });
  });
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
