import type { Context } from '../context.js';
import { AuditEntry, type FieldChange } from './audit-entry.entity.js';

export type Audited = Pick<AuditEntry, 'kind' | 'objectType' | 'objectId' | 'objectName' | 'summary'> & {
  readonly changes?: FieldChange[];
};

/** Call it in the transaction that makes the change. */
export async function audit({ actor, db }: Context, ...entries: Audited[]): Promise<void> {
  for (const entry of entries) {
    await db.manager.insert(AuditEntry, { changes: [], ...entry, actorId: actor.id, actorName: actor.name });
  }
}
