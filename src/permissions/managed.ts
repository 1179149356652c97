import type { Actor } from '../platform/context.js';
import { barredFrom, type Permission } from '../platform/permissions.js';
import { sql, type Sql } from '../platform/sql.js';
import { barredIds } from './withheld.js';

/** A query for the managed files that belong to a collector for which the actor lacks the permission. */
export function barredManagedFiles(actor: Actor, permission: Permission): Sql {
  if (barredFrom(actor, permission).length === 0) return sql`select 0 where false`;
  const ids = barredIds(actor, permission);
  return sql`
    select id from millrace.managed_file
    where lower(tag) in (select lower(tag) from millrace.file_collector where id = any (${ids}))
    union all select managed_id from millrace.collected_file where managed_id is not null and collector_id = any (${ids})`;
}
