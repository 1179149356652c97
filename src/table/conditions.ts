import { TABLE_TYPES } from '../engine/analysis/table-types.js';
import type { TableType } from '../engine/model.js';
import type { Document } from '../property-tab/declaration.js';

/** Questions about a table's document, on which its own fields and those of its attributes and pipes depend. */
export function hasType({ type = 'calculate' }: Document, ...types: TableType[]): boolean {
  return types.includes(type as TableType);
}

export function hasSets(table: Document): boolean {
  return !hasType(table, 'calculate') && Object.hasOwn(TABLE_TYPES, table.type as string);
}

export function isTransactional({ period = 'transactional' }: Document): boolean {
  return period === 'transactional';
}

export function isAudited(table: Document): boolean {
  return isTransactional(table) && table.auditManualChanges !== false;
}

export function isInMemory({ storageType }: Document): boolean {
  return storageType === 'inMemory';
}

export function isSet(document: Document, ...keys: string[]): boolean {
  return keys.some((key) => document[key] !== undefined && document[key] !== '');
}
