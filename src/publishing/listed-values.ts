import type { Attribute, Table } from '../engine/model.js';
import { tempTablesWhere, type TempTable } from '../engine/publishing/temp-tables.js';
import type { StoredColumn } from '../engine/storage/shape.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { SCALAR_TYPES } from '../platform/value-type.js';

export interface ListedValues extends Pick<
  TempTable,
  'id' | 'kind' | 'objectId' | 'lost' | 'actorName' | 'time' | 'expires'
> {
  /** The attribute's. */
  readonly name: string;
  readonly type: string;
  readonly isDeleted: boolean;
  /** A later change to the attribute must be undone first. */
  readonly isCovered: boolean;
}

/** The old values of a table's attributes, or of one of them, that can be restored. Newest first. */
export async function listOldValues(db: Database, table: Table, attributeId?: number): Promise<ListedValues[]> {
  const all = await tempTablesWhere<Attribute>(db, sql`table_id = ${table.id} and kind <> 'table'`);
  return all
    .filter(({ objectId }) => objectId === (attributeId ?? objectId))
    .map(({ definition, column, ...temp }) => ({
      ...temp,
      name: (table.attributes.find(({ id }) => id === temp.objectId) ?? definition).name,
      type: describeType(column ?? definition),
      isDeleted: !table.attributes.some(({ id }) => id === temp.objectId),
      isCovered: all.some(({ id, objectId }) => objectId === temp.objectId && id > temp.id),
    }));
}

function describeType({ type, length, precision, significantFigures, decimalPlaces }: StoredColumn): string {
  const limits = Object.entries({
    Length: length,
    Precision: precision,
    'Significant Figures': significantFigures,
    'Decimal Places': decimalPlaces,
  }).flatMap(([label, value]) => (typeof value === 'number' ? `${label} ${value}` : []));
  return SCALAR_TYPES[type].label + (limits.length > 0 ? ` (${limits.join(', ')})` : '');
}
