import type { Context } from '../context.js';
import { join, sql } from '../sql.js';
import type { AuditEntry, FieldChange } from './audit-entry.entity.js';

export type Audited = Pick<AuditEntry, 'kind' | 'objectType' | 'objectId' | 'objectName' | 'summary'> & {
  readonly changes?: FieldChange[];
};

/** Call it in the transaction that makes the change. */
export async function audit({ actor, db }: Context, ...entries: Audited[]): Promise<void> {
  const inserts = entries.map(
    ({ kind, objectType, objectId, objectName, summary, changes = [] }) => sql`
      insert into millrace.audit_entry (kind, actor_id, actor_name, object_type, object_id, object_name, summary, changes)
      values (${kind}, ${actor.id}, ${actor.name}, ${objectType}, ${objectId}, ${objectName}, ${summary}, ${JSON.stringify(changes)})`,
  );
  if (inserts.length > 0) await db.prepared(join(inserts, sql`;`));
}
