import { isDeepStrictEqual } from 'node:util';
import type { ValueType } from '../../platform/value-type.js';
import { readableAttributes, storedAttributes, type DataRange, type IndexScheme, type Table } from '../model.js';

export interface StoredColumn extends ValueType {
  readonly id: number;
}

export interface ViewShape {
  readonly name: string;
  readonly columns: readonly { readonly id: number; readonly name: string }[];
}

/** The part of a definition that stored data must obey. Publishing brings the stored shape into line with it. */
export interface Shape {
  readonly columns: readonly StoredColumn[];
  /** The primary key's attributes. */
  readonly key: readonly number[];
  /** Whether the key is unique across all recordsets, or only within each. */
  readonly keySpansRecordsets: boolean;
  readonly indexScheme: IndexScheme;
  /** The Indexed attributes. */
  readonly indexed: readonly number[];
  readonly view: ViewShape | null;
  /** The Default Data Range, where the view or the indexes follow it. */
  readonly range: DataRange | null;
}

export const EMPTY_SHAPE: Shape = shapeOf({ attributes: [], defaultDataRange: 'latest' });

export function shapeOf(table: Pick<Table, 'attributes' | 'defaultDataRange' | 'indexScheme' | 'databaseView'>): Shape {
  const { defaultDataRange, databaseView, indexScheme = 'latest' } = table;
  const attributes = storedAttributes(table).toSorted((a, b) => a.id - b.id);
  const key = attributes.filter(({ primaryKey }) => primaryKey).map(({ id }) => id);
  const indexed = attributes.filter((each) => each.indexed && indexScheme !== 'none').map(({ id }) => id);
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
    keySpansRecordsets: key.length > 0 && defaultDataRange === 'all',
    indexScheme,
    indexed,
    view: databaseView
      ? { name: databaseView, columns: readableAttributes(table).map(({ id, name }) => ({ id, name })) }
      : null,
    range: databaseView || indexed.length > 0 ? defaultDataRange : null,
  };
}

export function fitsShape(table: Table, shape: Shape): boolean {
  return isDeepStrictEqual(shapeOf(table), shape);
}
