import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

/** The server, the database, the role or the pool has all the connections that it is allowed. */
export const TOO_MANY_CONNECTIONS = '53300';

export const NO_FREE_CONNECTION =
  'No connection to PostgreSQL came free within a minute. Try again. If it recurs, raise max_connections or add a portal.';

const PATIENCE_MS = 60_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [50, 2000];

/** The driver's own error has no code. */
const POOL_IS_FULL = 'timeout exceeded when trying to connect';

type Connected = Parameters<pg.Pool['connect']>[0];

/**
 * Waits when the server is full, as it does when it is full itself: other processes close idle connections in 10 seconds.
 * Neither wait is endless, since those who have all the connections may be waiting for a lock that the caller holds.
 */
export class PatientPool extends pg.Pool {
  constructor(
    options: pg.PoolConfig,
    private readonly patienceMs = PATIENCE_MS,
  ) {
    super({ ...options, connectionTimeoutMillis: patienceMs });
    // An error with no listener ends the process, and one can come before TypeORM listens. It also fails the next statement.
    this.on('connect', (client) => client.on('error', () => undefined));
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Connected): void;
  override connect(callback?: Connected): Promise<pg.PoolClient> | void {
    const giveUpAt = Date.now() + this.patienceMs;
    if (callback) return this.attempt(callback, giveUpAt, FIRST_PAUSE_MS);
    return new Promise((resolve, reject) =>
      this.attempt((error, client) => (error ? reject(error) : resolve(client!)), giveUpAt, FIRST_PAUSE_MS),
    );
  }

  /** On ending, the driver's pool forgets those who wait, such as the queue when it has yet to mark its last job as done. */
  override end(): Promise<void>;
  override end(callback: () => void): void;
  override end(callback?: () => void): Promise<void> | void {
    const ended = this.served().then(() => super.end());
    if (!callback) return ended;
    ended.then(callback, callback);
  }

  private async served(): Promise<void> {
    while (this.waitingCount > 0) await sleep(FIRST_PAUSE_MS);
  }

  private attempt(callback: Connected, giveUpAt: number, pause: number): void {
    super.connect((error, client, release) => {
      if (error?.message === POOL_IS_FULL) {
        const full = Object.assign(new pg.DatabaseError(POOL_IS_FULL, 0, 'error'), { code: TOO_MANY_CONNECTIONS });
        return callback(full, client, release);
      }
      const isFull = error instanceof pg.DatabaseError && error.code === TOO_MANY_CONNECTIONS;
      if (!isFull || Date.now() > giveUpAt) return callback(error, client, release);
      void sleep(pause * (0.5 + Math.random())).then(() =>
        this.attempt(callback, giveUpAt, Math.min(pause * 2, LONGEST_PAUSE_MS)),
      );
    });
  }
}
