import type { Database } from '../../platform/database/database.js';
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

export async function requireNotFailed(db: Database, table: Table): Promise<void> {
  const publication = await publicationOf(db, table);
  if (publication.status === 'failed') throw publishError(table, [publication.problem]);
}

export function publishError(table: Table, problems: readonly Problem[]): ProblemsError {
  return new ProblemsError(`${table.name} cannot be published. Its data is as it was.`, problems, () => table);
}
