import type { Recordset, RecordsetKind, RecordsetStatus } from '../engine/recordsets/recordset.entity.js';
import { gridAddress } from './grid-state.js';

interface Badge {
  readonly label: string;
  readonly tone: string;
}

export interface RecordsetView extends Omit<Recordset, 'kind' | 'status'> {
  readonly kind: string;
  readonly status: Badge;
  /** Of its records. One that was never completed, or is deleted, has none to open. */
  readonly address: string | false;
}

const KINDS: Record<RecordsetKind, string> = { run: 'Run', import: 'Import', manual: 'Manual change' };

const STATUSES: Record<RecordsetStatus, Badge> = {
  complete: { label: 'Complete', tone: 'success' },
  incomplete: { label: 'Incomplete', tone: 'warning' },
  rolledBack: { label: 'Rolled back', tone: '' },
};

export function recordsetView(recordset: Recordset): RecordsetView {
  const { id, tableId, completion, kind, deletedAt } = recordset;
  const address =
    completion !== null && !deletedAt && gridAddress(`/tables/${tableId}`, { range: { recordsetId: id } });
  return { ...recordset, kind: KINDS[kind], status: badgeOf(recordset), address };
}

function badgeOf({ status, deletedAt, replacedBy, rollbackId }: Recordset): Badge {
  if (deletedAt) return { label: status === 'complete' ? 'Deleted' : 'Purged', tone: '' };
  return replacedBy !== null && rollbackId === null ? { label: 'Rebuilt', tone: '' } : STATUSES[status];
}
