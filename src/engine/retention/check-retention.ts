import type { Finding, Table } from '../model.js';

export function checkRetention(table: Table): Finding[] {
  const keeps = [table.keepDays, table.keepRecordsets, table.keepSupersededDays, table.keepSupersededRecordsets];
  if (table.retainAll || keeps.some((keep) => keep !== null)) return [];
  return [{ objectId: table.id, property: 'retainAll', message: 'Tick Retain All Data, or say how much to keep.' }];
}
