import { TABLE_TYPES } from '../engine/analysis/table-types.js';
import { isComputed, type Table } from '../engine/model.js';

export interface TableSummary {
  readonly id: number;
  readonly name: string;
  readonly computed: boolean;
  readonly holdsFiles?: true;
  readonly kind: string;
  readonly icon: string;
}

/** How a table is shown wherever it is named. */
export function summaryOf(table: Table): TableSummary {
  const { id, name, holdsFiles } = table;
  if (holdsFiles) return { id, name, holdsFiles, computed: false, kind: 'File Table', icon: 'paperclip' };
  if (table.collects) return { id, name, computed: false, kind: 'Collector', icon: 'folder-input' };
  const computed = isComputed(table);
  const kind = computed ? TABLE_TYPES[table.type].label : 'Input';
  return { id, name, computed, kind, icon: computed ? 'square-function' : 'table-2' };
}
