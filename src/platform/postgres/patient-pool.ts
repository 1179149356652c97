import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

/** The server, the database or the role has all the connections that it is allowed. */
export const TOO_MANY_CONNECTIONS = '53300';

export const NO_FREE_CONNECTION =
  'PostgreSQL has had no connection to spare for 30 seconds. Try again, and if it recurs raise max_connections.';

const PATIENCE_MS = 30_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [50, 2000];

type Connected = Parameters<pg.Pool['connect']>[0];

/** Waits when the server is full, as it does when it is full itself. Other processes close idle connections in 10 seconds. */
export class PatientPool extends pg.Pool {
  patienceMs = PATIENCE_MS;

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Connected): void;
  override connect(callback?: Connected): Promise<pg.PoolClient> | void {
    const giveUpAt = Date.now() + this.patienceMs;
    if (callback) return this.attempt(callback, giveUpAt, FIRST_PAUSE_MS);
    return new Promise((resolve, reject) =>
      this.attempt((error, client) => (error ? reject(error) : resolve(client!)), giveUpAt, FIRST_PAUSE_MS),
    );
  }

  /** By callback, so that the caller is listening for the connection's errors before any can come. */
  private attempt(callback: Connected, giveUpAt: number, pause: number): void {
    super.connect((error, client, release) => {
      const isFull = error instanceof pg.DatabaseError && error.code === TOO_MANY_CONNECTIONS;
      if (!isFull || Date.now() > giveUpAt) return callback(error, client, release);
      void sleep(pause * (0.5 + Math.random())).then(() =>
        this.attempt(callback, giveUpAt, Math.min(pause * 2, LONGEST_PAUSE_MS)),
      );
    });
  }
}
