import type { Actor, Barred } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { sql, type Sql } from '../platform/sql.js';

/** A row for each privilege that a user holds through a group's role. */
const GRANTS = sql`
  millrace.group_member join millrace.group_role using (group_id) join millrace.role_privilege using (role_id)`;

export async function hasAdministrator(db: Database): Promise<boolean> {
  const found = await db.rows(sql`
    select from ${GRANTS} join millrace.user_account account on account.id = user_id
    where privilege = 'administer' and enabled limit 1`);
  return found.length > 0;
}

/** The user whose `account` matches, with what they hold now. Null if there is none, or it is disabled. */
export async function actorWhere(db: Database, condition: Sql): Promise<Actor | null> {
  const [found] = await db.prepared<Omit<Actor, 'barred'> & { bars: [keyof Barred, number[]][] | null }>(
    sql`
    select id, trim(first_name || ' ' || family_name) as name,
      array(select distinct privilege from ${GRANTS} where user_id = account.id) as privileges,
      groups.ids as "groupIds", (select time_zone from millrace.system) as "timeZone",
      (select json_agg(json_build_array(bar, object_ids)) from millrace.restriction
        where bar <> 'part' and not group_ids && groups.ids) as bars
    from millrace.user_account account,
      lateral (select array(select group_id from millrace.group_member where user_id = account.id) as ids offset 0) groups
    where enabled and ${condition}`,
  );
  if (!found) return null;
  const { bars, ...actor } = found;
  if (actor.privileges.includes('administer')) return actor;
  const barred = { view: new Set<number>(), change: new Set<number>(), inputs: new Set<number>() };
  for (const [bar, ids] of bars ?? []) for (const id of ids) barred[bar].add(id);
  return { ...actor, barred };
}
