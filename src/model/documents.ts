import { readableAttributes } from '../engine/model.js';
import { findNamed } from '../platform/names.js';
import {
  fieldsOf,
  keyOf,
  type Declaration,
  type Document,
  type Named,
  type References,
  type Source,
} from '../property-tab/declaration.js';
import { writeDocument } from '../property-tab/document.js';
import { TABLE } from '../table/table.declaration.js';
import {
  byName,
  isTable,
  tablesByName,
  type Definitions,
  type ListKey,
  type ModelObject,
  type TableDefinition,
} from './definitions.js';
import type { Located } from './locate.js';
import type { ObjectType } from './object-type.js';
import { rootsOf } from './object-types.js';
import { FILE_TYPES } from './registry.js';

const NO_REFERENCES: References = { tables: [], roots: () => [], table: () => undefined };

/** What a document can name. `table` is the one that the object is, or belongs to. */
export function referencesOf(
  model: Definitions,
  { declaration }: ObjectType,
  document: Document,
  table: TableDefinition | undefined,
): References {
  return references(model, declaration, table, (property) => {
    const field = fieldsOf(declaration).find((each) => each.property === property);
    const name = field && document[keyOf(field)];
    return typeof name === 'string' ? findNamed(tablesByName(model), name) : undefined;
  });
}

function references(
  model: Definitions,
  declaration: Declaration,
  own: TableDefinition | undefined,
  namedIn: (property: string) => TableDefinition | undefined,
): References {
  return {
    tables: tablesByName(model),
    roots: (name): readonly Named[] => {
      if (name === 'group') return model.groups;
      const type = FILE_TYPES.find((each) => each.declaration.name === name);
      return type ? byName(rootsOf(type, model)) : [];
    },
    table: (id) => sourceOf(model.tables.get(id)),
    source: sourceOf(declaration.source ? namedIn(declaration.source) : own),
    sourceIn: (property) => sourceOf(namedIn(property)),
  };
}

function sourceOf(table: TableDefinition | undefined): Source | undefined {
  if (!table) return undefined;
  const { id, name } = table;
  return { id, name, attributes: readableAttributes(table), list: (key) => table[key as ListKey] };
}

export function tableIn(object: ModelObject | undefined): TableDefinition | undefined {
  return isTable(object) ? object : undefined;
}

/** As much of a table's document as decides which fields its children show, with `kind`: its type's name. */
export function tableDocument(table: TableDefinition): Document {
  return { ...writeDocument(TABLE, table, NO_REFERENCES, {}), kind: table.kind };
}

export function documentOf(model: Definitions, { type, root, object }: Located): Document {
  const named = references(model, type.declaration, tableIn(root), (property) =>
    model.tables.get(Reflect.get(object, property) as number),
  );
  return writeDocument(type.declaration, object, named, type.list && isTable(root) ? tableDocument(root) : {});
}
