import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { AUDIT_ATTRIBUTES } from '../engine/changes/audit-attributes.js';
import { byName, isTable, type Definitions, type TableDefinition } from '../model/definitions.js';
import { documentOf } from '../model/documents.js';
import type { Located } from '../model/locate.js';
import { fileKeyOf } from '../model/object-type.js';
import { childTypesOf, objectsOf, rootsOf } from '../model/object-types.js';
import { FILE_TYPES } from '../model/registry.js';
import type { Actor } from '../platform/context.js';
import { viewable } from '../platform/permissions.js';
import { fieldsOf, keyOf, type Document } from '../property-tab/declaration.js';
import { without, withoutImplied } from '../property-tab/document.js';
import { auditsByDefault } from '../table/audit-manual-changes.js';
import { ATTRIBUTE_TYPE, TABLE_TYPE } from '../table/table.type.js';
import { nested } from './nesting.js';
import { FORMAT_VERSION } from './read.js';

export function writeModel(model: Definitions, actor: Pick<Actor, 'barred'> = {}): string {
  const collections = FILE_TYPES.map((type): List => {
    const roots = viewable(actor, byName(rootsOf(type, model))).filter((root) => !type.isAsInstalled?.(root));
    return [fileKeyOf(type), roots.map((root) => entryOf(model, { type, root, object: root }))];
  });
  return stringify(
    { millrace: FORMAT_VERSION, ...unlessEmpty(collections) },
    { lineWidth: 0, aliasDuplicateObjects: false },
  );
}

type List = [key: string, documents: Document[]];

/** An object as a model file holds it. */
export function entryOf(model: Definitions, located: Located): Document {
  const { type, root, object } = located;
  const { declaration } = type;
  const positional = fieldsOf(declaration).flatMap((field) => (field.positional ? [keyOf(field)] : []));
  const written = without(withoutImplied(declaration, documentOf(model, located)), positional);
  const own = nested(declaration, { name: object.name, ...written });
  if (!isTable(object)) return own;
  const lists = childTypesOf(type).map((child): List => {
    const entries = objectsOf(child, root).map((each) => entryOf(model, { type: child, root, object: each }));
    return [child.list.key, child === ATTRIBUTE_TYPE ? withoutGenerated(object, entries) : entries];
  });
  const { auditManualChanges } = object;
  return {
    ...without(own, ['auditManualChanges']),
    ...(type === TABLE_TYPE && auditManualChanges !== auditsByDefault(object) && { auditManualChanges }),
    ...unlessEmpty(lists),
  };
}

const GENERATED = AUDIT_ATTRIBUTES.map(({ type, ...rest }) => (type === 'string' ? rest : { ...rest, type }));

/** The audit attributes are left out where applying the file would make them just as they are. */
function withoutGenerated(table: TableDefinition, entries: Document[]): Document[] {
  const own = entries.length - GENERATED.length;
  return table.auditManualChanges && own > 0 && isDeepStrictEqual(entries.slice(own), GENERATED)
    ? entries.slice(0, own)
    : entries;
}

function unlessEmpty(lists: readonly List[]): Document {
  return Object.fromEntries(lists.filter(([, documents]) => documents.length > 0));
}
