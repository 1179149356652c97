import { FILE } from '../engine/files/file-attributes.js';
import type { AttributeEntity } from '../table/attribute.entity.js';

const UNSET = { length: null, precision: null, significantFigures: null, decimalPlaces: null, description: null };
const PLAIN = {
  typeInferred: false,
  indexed: false,
  displayName: false,
  holds: null,
  fileTableId: null,
  display: 'text',
} as const;

/** What no one can change in a file table. None of it is stored. */
export function fixedParts(tableId: number): { holdsFiles: true; attributes: AttributeEntity[]; pipes: [] } {
  const attributes = Object.values(FILE).map((attribute, at) => ({
    ...UNSET,
    ...PLAIN,
    ...attribute,
    tableId,
    order: at + 1,
  }));
  return { holdsFiles: true, attributes, pipes: [] };
}
