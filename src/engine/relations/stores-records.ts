import type { Table } from '../model.js';

/** False for an In Memory table, a collector, and an exporter other than the HTTP one, which keeps its replies. */
export function storesRecords({ storageType, collects, exports }: Table): boolean {
  return storageType !== 'inMemory' && !collects && (!exports || exports === 'http');
}
