import { In, IsNull, LessThan } from 'typeorm';
import { requirePrivilege, type Context } from '../../platform/context.js';
import { requirePermission, may } from '../../platform/permissions.js';
import { Recordset } from './recordset.entity.js';

export interface Listing {
  readonly beforeId?: number;
  readonly limit?: number;
  /** The tombstones that retention and the purge have left, too. */
  readonly deleted?: boolean;
}

/** Newest first. `beforeId` and `limit` page them. */
export function listRecordsets(
  context: Context,
  tableId: number,
  { beforeId, limit, deleted = false }: Listing = {},
): Promise<Recordset[]> {
  requirePrivilege(context, 'view');
  requirePermission(context, 'view', tableId);
  const where = {
    tableId,
    ...(beforeId === undefined ? {} : { id: LessThan(beforeId) }),
    ...(deleted ? {} : { deletedAt: IsNull() }),
  };
  return context.db.manager.find(Recordset, { where, order: { id: 'DESC' }, take: limit });
}

/** Newest first, whatever their tables, of those that the actor may view. */
export async function recordsetsWithIds(context: Context, ids: readonly number[]): Promise<Recordset[]> {
  requirePrivilege(context, 'view');
  const found = await context.db.manager.find(Recordset, { where: { id: In([...ids]) }, order: { id: 'DESC' } });
  return found.filter(({ tableId }) => may(context.actor, 'view', tableId));
}
