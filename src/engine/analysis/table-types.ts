import type { TableType } from '../model.js';

export interface TableTypeInfo {
  readonly label: string;
  /** Whether it makes one record for each candidate set, so that a pull pipe gives lists. */
  readonly formsSets: boolean;
}

export const TABLE_TYPES: Record<TableType, TableTypeInfo> = {
  calculate: { label: 'Calculate', formsSets: false },
  merge: { label: 'Merge', formsSets: true },
  aggregate: { label: 'Aggregate', formsSets: true },
  calculateBySet: { label: 'Calculate by Set', formsSets: true },
  cartesian: { label: 'Cartesian', formsSets: false },
};
