import type { Recordset, RecordsetKind, RecordsetStatus } from '../engine/recordsets/recordset.entity.js';
import { gridAddress } from './grid-state.js';

const KINDS: Record<RecordsetKind, string> = { run: 'Run', import: 'Import', manual: 'Manual change' };

const STATUSES: Record<RecordsetStatus, { label: string; tone: string }> = {
  complete: { label: 'Complete', tone: 'success' },
  incomplete: { label: 'Incomplete', tone: 'warning' },
  rolledBack: { label: 'Rolled back', tone: '' },
};

/** One that was never completed has no records to open. */
export function recordsetView(recordset: Recordset): object {
  const { id, tableId, completion, kind, status } = recordset;
  const address = completion !== null && gridAddress(`/tables/${tableId}`, { range: { recordsetId: id } });
  return { ...recordset, kind: KINDS[kind], status: STATUSES[status], address };
}
