import { pullPipes, type Table, type TableType } from '../model.js';

export interface TableTypeInfo {
  readonly label: string;
  /** Whether it forms candidate sets, so that a pull pipe gives lists. */
  readonly formsSets: boolean;
  /** Whether it pairs its pull pipes' records by their group attributes. */
  readonly pairsKeys: boolean;
  /** Whether it makes one record for each set, not for each input record. */
  readonly merges: boolean;
}

export const TABLE_TYPES: Record<TableType, TableTypeInfo> = {
  calculate: { label: 'Calculate', formsSets: false, pairsKeys: false, merges: false },
  merge: { label: 'Merge', formsSets: true, pairsKeys: true, merges: true },
  aggregate: { label: 'Aggregate', formsSets: true, pairsKeys: true, merges: true },
  calculateBySet: { label: 'Calculate by Set', formsSets: true, pairsKeys: true, merges: false },
  cartesian: { label: 'Cartesian', formsSets: false, pairsKeys: true, merges: false },
};

/** With only an Input Multiplier to drive it, any table is a Calculate. */
export function typeInfo(table: Table): TableTypeInfo {
  return TABLE_TYPES[pullPipes(table).length > 0 ? table.type : 'calculate'];
}
