import { LessThan } from 'typeorm';
import { requirePrivilege, type Context } from '../../platform/context.js';
import { Recordset } from './recordset.entity.js';

/** Newest first. `beforeId` and `limit` page them. */
export function listRecordsets(
  context: Context,
  tableId: number,
  { beforeId, limit }: { beforeId?: number; limit?: number } = {},
): Promise<Recordset[]> {
  requirePrivilege(context, 'view');
  const where = { tableId, ...(beforeId === undefined ? {} : { id: LessThan(beforeId) }) };
  return context.db.manager.find(Recordset, { where, order: { id: 'DESC' }, take: limit });
}
