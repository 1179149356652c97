import type { Actor, Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { barredFrom, type Permission } from '../platform/permissions.js';
import { sql, type Sql } from '../platform/sql.js';
import { ForbiddenError } from '../platform/user-error.js';
import { barredIds } from './withheld.js';

interface Tagged {
  readonly id: number;
  readonly tag: string | null;
}

/** A query for the managed files that belong, or belonged, to a collector for which the actor lacks the permission. */
export function barredManagedFiles(actor: Actor, permission: Permission): Sql {
  if (barredFrom(actor, permission).length === 0) return sql`select 0 where false`;
  const ids = barredIds(actor, permission);
  return sql`
    select id from millrace.managed_file
    where collector_ids && ${ids} or lower(tag) in (select lower(tag) from millrace.file_collector where id = any (${ids}))
    union all select managed_id from millrace.collected_file where managed_id is not null and collector_id = any (${ids})`;
}

/** For an audit entry. Once a file has gone nothing says whose it was, so only those who may view everything are told of it. */
export function isViewableFile(actor: Actor, id: Sql): Sql {
  if (barredFrom(actor, 'view').length === 0) return sql`true`;
  return sql`${id} in (select id from millrace.managed_file except (${barredManagedFiles(actor, 'view')}))`;
}

/** Puts files that do not have a collector's tag under its Access Permissions. */
export async function keepWithCollector(db: Database, collectorId: number, files: Sql): Promise<void> {
  await db.execute(sql`
    update millrace.managed_file set collector_ids = collector_ids || ${collectorId}::integer
    where ${files} and ${collectorId} <> all (collector_ids)`);
}

/** A collector that is deleted, or takes another tag, opens its files neither to Editors nor to a new collector. */
export async function followTag({ db, actor }: Context, before?: Tagged, after?: Tagged): Promise<void> {
  if (before?.tag === after?.tag) return;
  const having = (tag: string): Sql => sql`lower(tag) = lower(${tag})`;
  if (before?.tag) await keepWithCollector(db, before.id, having(before.tag));
  if (!after?.tag) return;
  const hidden = await db.rows(sql`
    select from millrace.managed_file where ${having(after.tag)} and id in (${barredManagedFiles(actor, 'view')}) limit 1`);
  if (hidden.length > 0) throw new ForbiddenError('That tag has files that you may not view. Choose another.');
}
