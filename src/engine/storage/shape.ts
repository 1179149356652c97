import { isDeepStrictEqual } from 'node:util';
import type { ValueType } from '../../platform/value-type.js';
import { storedAttributes, type Table } from '../model.js';

export interface StoredColumn extends ValueType {
  readonly id: number;
}

/** The part of a definition that stored data must obey. Publishing brings the stored shape into line with it. */
export interface Shape {
  readonly columns: readonly StoredColumn[];
  /** The primary key's attributes. */
  readonly key: readonly number[];
  /** Whether the key is unique across all recordsets, or only within each. */
  readonly keySpansRecordsets: boolean;
}

export const EMPTY_SHAPE: Shape = { columns: [], key: [], keySpansRecordsets: false };

export function shapeOf(table: Pick<Table, 'attributes' | 'defaultDataRange'>): Shape {
  const attributes = storedAttributes(table).toSorted((a, b) => a.id - b.id);
  const key = attributes.filter(({ primaryKey }) => primaryKey).map(({ id }) => id);
  return {
    columns: attributes.map(({ id, type, length, precision, significantFigures, decimalPlaces }) => ({
      id,
      type,
      length: length ?? null,
      precision: precision ?? null,
      significantFigures: significantFigures ?? null,
      decimalPlaces: decimalPlaces ?? null,
    })),
    key,
    keySpansRecordsets: key.length > 0 && table.defaultDataRange === 'all',
  };
}

export function fitsShape(table: Table, shape: Shape): boolean {
  return isDeepStrictEqual(shapeOf(table), shape);
}
