import { MoreThan } from 'typeorm';
import type { Database } from '../../platform/database/database.js';
import { counted } from '../../platform/wording.js';
import { upstreamOrder } from '../analysis/order.js';
import type { Model, Table } from '../model.js';
import { Recordset } from '../recordsets/recordset.entity.js';

/**
 * A warning for each table downstream that adds up and has run since the removed recordsets were made. A Latest table
 * is put right by its next run, but one of these would go on counting them.
 */
export async function stillCounting(
  db: Database,
  model: Model,
  table: Table,
  removed: readonly Recordset[],
): Promise<string[]> {
  const since = removed.at(-1)?.completedAt;
  if (!since) return [];
  const addingUp = [...model.tables.values()].filter(
    (other) =>
      other.id !== table.id &&
      other.defaultDataRange === 'all' &&
      upstreamOrder(model, other).some(({ id }) => id === table.id),
  );
  const warnings: string[] = [];
  for (const { id, name } of addingUp) {
    const later = await db.manager.countBy(Recordset, {
      tableId: id,
      kind: 'run',
      status: 'complete',
      completedAt: MoreThan(since),
    });
    if (later === 0) continue;
    warnings.push(
      `${name} adds up, and keeps what it has read from ${table.name}. It has gained ${counted(later, 'recordset')} since then: roll ${later === 1 ? 'that' : 'those'} back too.`,
    );
  }
  return warnings;
}
