import { In, IsNull, LessThan } from 'typeorm';
import { requirePrivilege, type Context } from '../../platform/context.js';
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
  const where = {
    tableId,
    ...(beforeId === undefined ? {} : { id: LessThan(beforeId) }),
    ...(deleted ? {} : { deletedAt: IsNull() }),
  };
  return context.db.manager.find(Recordset, { where, order: { id: 'DESC' }, take: limit });
}

/** Newest first, whatever their tables. */
export function recordsetsWithIds(context: Context, ids: readonly number[]): Promise<Recordset[]> {
  requirePrivilege(context, 'view');
  return context.db.manager.find(Recordset, { where: { id: In([...ids]) }, order: { id: 'DESC' } });
}
