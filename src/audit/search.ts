import { idArray } from '../engine/storage/segment.js';
import { OBJECT_TYPES } from '../model/registry.js';
import { isViewableFile } from '../permissions/managed.js';
import type { AuditEntry, AuditKind } from '../platform/audit/audit-entry.entity.js';
import { requirePrivilege, type Actor, type Context, type Privilege } from '../platform/context.js';
import { join, sql, type Sql } from '../platform/sql.js';

export const AUDIT_KINDS: Record<AuditKind, { label: string; icon: string; privilege: Privilege }> = {
  change: { label: 'Manual change', icon: 'pencil', privilege: 'design' },
  import: { label: 'Import', icon: 'upload', privilege: 'design' },
  rollback: { label: 'Rollback', icon: 'undo-2', privilege: 'design' },
  configuration: { label: 'Configuration', icon: 'settings-2', privilege: 'design' },
  account: { label: 'Account', icon: 'user-round', privilege: 'administer' },
  signIn: { label: 'Sign-in', icon: 'log-in', privilege: 'administer' },
};

export function kindsFor({ privileges }: Actor): AuditKind[] {
  return (Object.keys(AUDIT_KINDS) as AuditKind[]).filter((kind) => privileges.includes(AUDIT_KINDS[kind].privilege));
}

export interface AuditSearch {
  /** Part of a name, in any letter case. */
  readonly user?: string;
  readonly object?: string;
  readonly kind?: AuditKind;
  /** The first and the last day, in the system's time zone. */
  readonly from?: string;
  readonly to?: string;
  /** Only entries older than this one. */
  readonly before?: string;
  readonly entry?: string;
}

export interface FoundEntry extends AuditEntry {
  /** In the system's time zone. */
  readonly localTime: string;
  /** How many changes were left out of `changes`. */
  readonly moreChanges: number;
}

export interface Limits {
  readonly entries: number;
  /** For each entry: one save can change thousands of values. */
  readonly changes?: number;
}

const ADMINISTERED = OBJECT_TYPES.flatMap(({ privilege, declaration }) => (privilege ? [declaration.name] : []));

const ZONE = sql`(select time_zone from millrace.system)`;

/** The newest entries that match, of those that the actor may see. */
export function searchAudit(context: Context, search: AuditSearch, limits: Limits): Promise<FoundEntry[]> {
  const { user, object, kind, from, to, before, entry } = search;
  const conditions = [
    user && contains(sql`actor_name`, user),
    object && contains(sql`object_name`, object),
    kind && sql`kind = ${kind}`,
    from && sql`time >= ${from}::timestamp at time zone ${ZONE}`,
    to && sql`time < (${to}::date + 1)::timestamp at time zone ${ZONE}`,
    before && sql`id < ${before}::bigint`,
    entry && sql`id = ${entry}::bigint`,
  ];
  return entriesWhere(
    context,
    conditions.filter((condition) => typeof condition === 'object'),
    limits,
  );
}

const SUMMARY_LIMITS = { entries: 30 };

/** For the Audit Summary of the objects with these ids. */
export function configurationEntries(context: Context, ids: readonly number[]): Promise<FoundEntry[]> {
  const types = OBJECT_TYPES.map(({ declaration }) => declaration.name);
  const own = sql`kind = 'configuration' and object_type in (${join(types)}) and object_id in (${join(ids)})`;
  return entriesWhere(context, [own], SUMMARY_LIMITS);
}

function entriesWhere(context: Context, conditions: readonly Sql[], limits: Limits): Promise<FoundEntry[]> {
  requirePrivilege(context, 'design');
  const { actor, db } = context;
  const visible = actor.privileges.includes('administer')
    ? sql`true`
    : sql`kind in (${join(kindsFor(actor))}) and object_type not in (${join(ADMINISTERED)}) and ${isPermitted(actor)}`;
  const changes = limits.changes
    ? sql`jsonb_path_query_array(changes, ${`$[0 to ${limits.changes - 1}]`}) as changes,
        greatest(jsonb_array_length(changes) - ${limits.changes}, 0)`
    : sql`changes, 0`;
  return db.rows<FoundEntry>(sql`
    select id::text, time, to_char(time at time zone ${ZONE}, 'YYYY-MM-DD HH24:MI:SS') as "localTime", kind,
      actor_id as "actorId", actor_name as "actorName", object_type as "objectType", object_id as "objectId",
      object_name as "objectName", summary, ${changes} as "moreChanges"
    from millrace.audit_entry entry
    where ${join([visible, ...conditions], sql` and `)}
    order by entry.id desc limit ${limits.entries}`);
}

/** The stored restrictions also have deleted objects, and the children of hidden tables. */
function isPermitted(actor: Actor): Sql {
  if (!actor.barred) return sql`true`;
  const hidden = sql`select unnest(object_ids) from millrace.restriction
    where bar in ('view', 'part') and not group_ids && ${idArray(actor.groupIds ?? [])}`;
  return sql`case object_type when 'managed-file' then ${isViewableFile(actor, sql`object_id`)}
    else coalesce(object_id, 0) not in (${hidden}) end`;
}

function contains(name: Sql, part: string): Sql {
  return sql`strpos(lower(${name} collate "und-x-icu"), lower(${part}::text collate "und-x-icu")) > 0`;
}
