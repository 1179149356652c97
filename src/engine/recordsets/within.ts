import { sql, type Sql } from '../../platform/sql.js';
import type { Extent } from '../storage/pin.js';
import { idArray } from '../storage/segment.js';

/** Whether `r`, one of its table's recordsets, is among those that the extent reads. */
export function isWithinSql({ parentIds, loose, versions }: Extent): Sql {
  const parents = idArray(parentIds ?? []);
  const inFamilies = sql`exists (select from millrace.effect
    where recordset_id = r.id and (parent_id = any (${parents}) or ${loose} and parent_id < 0))`;
  return sql`(r.id = any (${parents}) or coalesce(r.versions && ${versions}::int8multirange, false) and ${parentIds ? inFamilies : true})`;
}
