import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import type { Problem, Table } from '../model.js';
import { ProblemsError } from '../problem.js';
import { fitsShape } from '../storage/shape.js';
import { storedTable } from '../storage/stored-table.js';

export type Publication = { status: 'published' | 'publishing' } | { status: 'failed'; problem: Problem };

/** Worked out from the definition and the stored shape, so that it cannot be left stale. */
export async function publicationOf(db: Database, table: Table): Promise<Publication> {
  const { shape, failure } = await storedTable(db, table.id);
  if (fitsShape(table, shape)) return { status: 'published' };
  return failure && fitsShape(table, failure.shape)
    ? { status: 'failed', problem: failure.problem }
    : { status: 'publishing' };
}

/**
 * For the tab. Publishing that was cut short, as by a worker's death, has failed too; but it keeps no one from the
 * table, since the next run, import or change publishes it.
 */
export async function reportedPublication(db: Database, table: Table): Promise<Publication> {
  const publication = await publicationOf(db, table);
  if (publication.status !== 'publishing') return publication;
  const [last] = await db.rows<{ status: string; message: string | null }>(sql`
    select status, failure ->> 'message' as message from millrace.activity
    where kind = 'publish' and table_id = ${table.id} order by id desc limit 1`);
  if (last?.status !== 'failed' && last?.status !== 'cancelled') return publication;
  // Its own failure, or another's success, may have been stored since the first look.
  const now = await publicationOf(db, table);
  const problem = { tableId: table.id, objectId: table.id, property: 'attributes' };
  const message = last.message ?? 'It was cancelled.';
  return now.status === 'publishing' ? { status: 'failed', problem: { ...problem, message } } : now;
}

export async function requireNotFailed(db: Database, table: Table): Promise<void> {
  const publication = await publicationOf(db, table);
  if (publication.status === 'failed') throw publishError(table, [publication.problem]);
}

export function publishError(table: Table, problems: readonly Problem[]): ProblemsError {
  return new ProblemsError(`${table.name} cannot be published. Its data is as it was.`, problems, () => table);
}
