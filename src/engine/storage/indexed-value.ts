import { sql, type Sql } from '../../platform/sql.js';
import { isText, type ValueType } from '../../platform/value-type.js';

/** At four bytes each, these fit the 2,704 bytes of an index entry, so no text is ever too long to store. */
const INDEXED_CHARACTERS = 500;

/** What the index of an Indexed attribute holds. To use it, sort by this, or apply it to both sides of a comparison. */
export function indexedValue(value: Sql, { type }: ValueType): Sql {
  return isText(type) ? sql`(left(${value}, ${INDEXED_CHARACTERS}) collate "und-x-icu")` : value;
}
