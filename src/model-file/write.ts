import { stringify } from 'yaml';
import { byName, type Definitions } from '../model/definitions.js';
import type { Located } from '../model/locate.js';
import { childTypesOf, documentOf, objectsOf, ROOT_TYPES, rootsOf } from '../model/object-types.js';
import { fieldsOf, keyOf, type Document } from '../property-tab/declaration.js';
import { FORMAT_VERSION } from './read.js';

export function writeModel(model: Definitions): string {
  const collections = ROOT_TYPES.map((type): List => {
    const roots = byName(rootsOf(type, model));
    return [type.collection, roots.map((root) => entryOf(model, { type, root, object: root }))];
  });
  return stringify(
    { millrace: FORMAT_VERSION, ...unlessEmpty(collections) },
    { lineWidth: 0, aliasDuplicateObjects: false },
  );
}

type List = [key: string, documents: Document[]];

function entryOf(model: Definitions, located: Located): Document {
  const { type, root } = located;
  const implied = fieldsOf(type.declaration).flatMap((field) => (field.positional ? [keyOf(field)] : []));
  const own = Object.entries(documentOf(model, located)).filter(([key]) => !implied.includes(key));
  const lists = childTypesOf(type).map((child): List => [
    child.list.key,
    objectsOf(child, root).map((object) => entryOf(model, { type: child, root, object })),
  ]);
  return { ...Object.fromEntries(own), ...unlessEmpty(lists) };
}

function unlessEmpty(lists: readonly List[]): Document {
  return Object.fromEntries(lists.filter(([, documents]) => documents.length > 0));
}
