import { attributeReference } from '../../expression/index.js';
import type { AttributeDefinition, PipeDefinition, TableDefinition } from '../../model/definitions.js';
import { newObject, withList } from '../../model/object-types.js';
import { newObjectId, newObjectIds } from '../../model/store.js';
import { PIPE_TYPE } from '../../pipe/pipe.type.js';
import type { Database } from '../../platform/database/database.js';
import { ATTRIBUTE_TYPE, TABLE_TYPE } from '../../table/table.type.js';
import type { CollectorDefinition } from '../collector.type.js';

const FILE_DETAILS = [
  { name: 'File Name', type: 'string', expression: 'in._fileName' },
  { name: 'Path', type: 'string', expression: 'in._path' },
  { name: 'Size', type: 'integer', expression: 'in._size' },
  { name: 'Modified', type: 'datetime', expression: 'in._modifiedDate' },
] as const;

/** A table that takes each of the collector's attributes. Files add up, since each is read once; a query or a reply replaces the last. */
export async function newReader(db: Database, collector: CollectorDefinition, name: string): Promise<TableDefinition> {
  const taken = collector.attributes.map(
    ({ name: own, type, length, precision, significantFigures, decimalPlaces }) => ({
      ...{ name: own, type, length, precision, significantFigures, decimalPlaces },
      expression: attributeReference('in', own),
    }),
  );
  const wanted = taken.length > 0 ? taken : FILE_DETAILS;
  const ids = await newObjectIds(db, wanted.length);
  const attributes = wanted.map((each, at) =>
    newObject<AttributeDefinition>(ATTRIBUTE_TYPE, { ...each, id: ids[at] as number }),
  );
  const pipe = newObject<PipeDefinition>(PIPE_TYPE, { id: await newObjectId(db), name: 'in', sourceId: collector.id });
  const table = newObject<TableDefinition>(TABLE_TYPE, {
    id: await newObjectId(db),
    name,
    applicationId: collector.applicationId,
    defaultDataRange: collector.collects === 'file' ? 'all' : 'latest',
    auditManualChanges: false,
  });
  return withList(withList(table, 'attributes', attributes), 'pipes', [pipe]);
}
