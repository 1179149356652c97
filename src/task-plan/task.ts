import type { Model } from '../engine/model.js';

/** `tables` says whether a task needs tables, may have them, or takes none. */
export const TASK_TYPES = {
  analysis: { label: 'Analysis', tables: 'needed', help: 'Runs these tables, one after another.' },
  rollback: { label: 'Rollback', tables: 'needed', help: 'Rolls back all the data of these tables.' },
  tableDataDelete: {
    label: 'Table data delete',
    tables: 'optional',
    help: 'Applies retention to these tables or, with none, to all.',
  },
  system: {
    label: 'System',
    tables: 'none',
    help: 'Removes expired temporary tables, rolled-back data, old logs and unreferenced files.',
  },
} as const;

export type TaskType = keyof typeof TASK_TYPES;

export interface Task {
  readonly type: TaskType;
  readonly tableIds: readonly number[];
  readonly mandatory: boolean;
}

/** Such as "Analysis of Invoices, Payments". */
export function describeTask({ type, tableIds }: Task, model: Model): string {
  const names = tableIds.flatMap((id) => model.tables.get(id)?.name ?? []);
  return names.length > 0 ? `${TASK_TYPES[type].label} of ${names.join(', ')}` : TASK_TYPES[type].label;
}
