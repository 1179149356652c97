import type { Recordset } from '../engine/recordsets/recordset.entity.js';

/** As the command line and the API give it. */
export function recordsetAsJson(recordset: Recordset): object {
  const { id, activityId, kind, status, records, fromDate, toDate, actorName, fileName } = recordset;
  const { note, outOfDate, replacedBy, deletedRecords, deletedAt } = recordset;
  return {
    ...{ id, run: activityId, kind, status, records, fromDate, toDate, by: actorName, file: fileName },
    ...{ note, outOfDate, replacedBy, deletedRecords, deletedAt },
  };
}
