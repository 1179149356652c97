import type { Context } from '../../platform/context.js';
import type { Tracker } from '../activity/tracker.js';
import { Recordset } from './recordset.entity.js';

type Beginning = Pick<Recordset, 'tableId' | 'kind' | 'definitionId'> &
  Partial<Pick<Recordset, 'reads' | 'fileName' | 'fromDate' | 'toDate'>>;

/**
 * A recordset starts Incomplete, and nothing reads it until it is completed. A run's is stored outside the caller's
 * transaction, so that it outlives a failure and a rollback can see what it is reading.
 */
export function beginRecordset({ actor, db }: Context, tracker: Tracker, beginning: Beginning): Promise<Recordset> {
  const recordset = db.manager.create(Recordset, {
    reads: [],
    fromDate: tracker.startedAt,
    toDate: tracker.startedAt,
    ...beginning,
    status: 'incomplete',
    activityId: tracker.activityId,
    actorName: actor.name,
  });
  return (beginning.kind === 'run' ? tracker.db : db).manager.save(recordset, { transaction: false });
}
