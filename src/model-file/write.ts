import { stringify } from 'yaml';
import { tablesByName, type Definitions, type TableDefinition } from '../model/definitions.js';
import { documentOf, OBJECT_TYPES, objectsOf, tableDocument } from '../model/object-types.js';
import { fieldsOf, keyOf, type Document } from '../property-tab/declaration.js';
import { FORMAT_VERSION } from './read.js';

export function writeModel(model: Definitions): string {
  const tables = tablesByName(model).map((table) => ({ ...tableDocument(table), ...listsOf(model, table) }));
  return stringify({ millrace: FORMAT_VERSION, tables }, { lineWidth: 0, aliasDuplicateObjects: false });
}

function listsOf(model: Definitions, table: TableDefinition): Record<string, Document[]> {
  const lists: Record<string, Document[]> = {};
  for (const type of OBJECT_TYPES) {
    if (!type.list || objectsOf(type, table).length === 0) continue;
    const implied = fieldsOf(type.declaration)
      .filter(({ positional }) => positional)
      .map(keyOf);
    lists[type.list.key] = objectsOf(type, table).map((object) =>
      Object.fromEntries(
        Object.entries(documentOf(model, type, table, object)).filter(([key]) => !implied.includes(key)),
      ),
    );
  }
  return lists;
}
