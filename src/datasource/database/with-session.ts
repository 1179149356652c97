import { UserError } from '../../platform/user-error.js';
import { copiedRows } from './copy-text.js';
import type { DatabaseSession, DatabaseTarget, SourceColumn, Statement, Text } from './session.js';
import { causeOf, Watch } from './watch.js';

/** Connects for the length of `work`. If that throws, times out or is cancelled, the server stops and keeps nothing. */
export async function withSession<T>(
  target: DatabaseTarget,
  signal: AbortSignal | undefined,
  work: (session: DatabaseSession) => Promise<T>,
): Promise<T> {
  const watch = new Watch(target, signal);
  const open =
    target.dialect === 'mysql' ? (await import('./mysql.js')).openMysql : (await import('./postgres.js')).openPostgres;
  const session = await open(target, watch).catch((error: unknown) => {
    if (error instanceof UserError || signal?.aborted) throw error;
    throw watch.refusal(`Cannot connect to ${target.host}:${target.port}: ${causeOf(error as Error)}`);
  });
  let result: T;
  try {
    result = await work(session);
  } catch (error) {
    // The connection is dropped in any case, and the first failure is the one to tell.
    await session.abandon().catch(() => undefined);
    throw error;
  }
  await session.close().catch(() => undefined);
  return result;
}

/** A query's first rows, for a preview. */
export function sample(
  session: DatabaseSession,
  statement: Statement,
  limit: number,
): Promise<{ columns: readonly SourceColumn[]; rows: Text[][] }> {
  return session.read(
    statement,
    async ({ columns, rows: chunks }) => {
      const rows: Text[][] = [];
      for await (const batch of copiedRows(chunks)) for (const [, ...cells] of batch) rows.push(cells);
      return { columns, rows };
    },
    { limit },
  );
}
