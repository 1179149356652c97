import type { EntityTarget, ObjectLiteral } from 'typeorm';
import { readableAttributes } from '../engine/model.js';
import { FILE_TABLE } from '../file-table/file-table.declaration.js';
import { FileTableEntity } from '../file-table/file-table.entity.js';
import { fixedParts } from '../file-table/fixed-parts.js';
import { defaultPipeName, MAX_PIPES, PIPE } from '../pipe/pipe.declaration.js';
import { PipeEntity } from '../pipe/pipe.entity.js';
import { findNamed } from '../platform/names.js';
import { fieldsOf, type Declaration, type Document, type References } from '../property-tab/declaration.js';
import { writeDocument } from '../property-tab/document.js';
import { SEQUENCE } from '../sequence/sequence.declaration.js';
import { SequenceEntity } from '../sequence/sequence.entity.js';
import { SYSTEM } from '../system/system.declaration.js';
import { SystemEntity } from '../system/system.entity.js';
import { ATTRIBUTE, MAX_ATTRIBUTES } from '../table/attribute.declaration.js';
import { AttributeEntity } from '../table/attribute.entity.js';
import { TABLE } from '../table/table.declaration.js';
import { TableEntity } from '../table/table.entity.js';
import {
  byName,
  fileTablesByName,
  isTable,
  tablesByName,
  type Definitions,
  type ModelObject,
  type RootObject,
  type TableDefinition,
} from './definitions.js';
import type { Located } from './locate.js';

/** Ties a declaration to its entity and to its place in the model. */
export interface ObjectType {
  readonly declaration: Declaration;
  readonly entity: EntityTarget<ObjectLiteral>;
  /** A second entity with the same id, for the properties that the first lacks. */
  readonly extension?: EntityTarget<ObjectLiteral>;
  /** The part of the model that holds it, or its table. */
  readonly collection: keyof Definitions;
  /** The table's list that holds it, and that list's limit. A root object has none. */
  readonly list?: { readonly key: 'attributes' | 'pipes'; readonly most: number };
  /** The values of a new one that no field sets. */
  readonly blank: object;
  /** Those that depend on its id. */
  fixed?(id: number): object;
  /** What a new one's tab starts with, given those before it. A child in a model file starts with it too. */
  proposal?(siblings: readonly { readonly name: string }[]): Document;
}

export type ChildType = ObjectType & Required<Pick<ObjectType, 'list'>>;

export const SEQUENCE_TYPE: ObjectType = {
  declaration: SEQUENCE,
  entity: SequenceEntity,
  collection: 'sequences',
  blank: { revision: 0 },
};

export const TABLE_TYPE: ObjectType = {
  declaration: TABLE,
  entity: TableEntity,
  collection: 'tables',
  blank: { revision: 0, rangeAssumed: false, attributes: [], pipes: [] },
  proposal: () => ({ defaultDataRange: 'all', trackSupersededData: true }),
};

export const FILE_TABLE_TYPE: ObjectType = {
  declaration: FILE_TABLE,
  entity: TableEntity,
  extension: FileTableEntity,
  collection: 'tables',
  blank: { ...TABLE_TYPE.blank, ...defaultsOf(TABLE), defaultDataRange: 'all', trackSupersededData: true },
  fixed: fixedParts,
};

export const SYSTEM_TYPE: ObjectType = { declaration: SYSTEM, entity: SystemEntity, collection: 'system', blank: {} };

export const ATTRIBUTE_TYPE: ChildType = {
  declaration: ATTRIBUTE,
  entity: AttributeEntity,
  collection: 'tables',
  list: { key: 'attributes', most: MAX_ATTRIBUTES },
  blank: { typeInferred: false, holds: null },
};

export const PIPE_TYPE: ChildType = {
  declaration: PIPE,
  entity: PipeEntity,
  collection: 'tables',
  list: { key: 'pipes', most: MAX_PIPES },
  blank: {},
  proposal: (siblings) => ({ name: defaultPipeName(siblings) }),
};

/** The root types that people create, and that a model file holds. */
export const FILE_TYPES = [SEQUENCE_TYPE, FILE_TABLE_TYPE, TABLE_TYPE];

/** The key under which a model file lists them. */
export function fileKeyOf(type: ObjectType): string {
  return type === FILE_TABLE_TYPE ? 'fileTables' : type.collection;
}

export const ROOT_TYPES = [...FILE_TYPES, SYSTEM_TYPE];

export function childTypesOf(type: ObjectType): ChildType[] {
  return type === TABLE_TYPE ? [ATTRIBUTE_TYPE, PIPE_TYPE] : [];
}

/** Parents before children. */
export const OBJECT_TYPES = ROOT_TYPES.flatMap((type) => [type, ...childTypesOf(type)]);

/** Tables and file tables share a collection, since the engine reads both alike. */
const parted = new WeakMap<object, ReadonlyMap<number, RootObject>[]>();

export function rootsOf(type: ObjectType, model: Definitions): ReadonlyMap<number, RootObject> {
  if (type.collection === 'system') return new Map([[model.system.id, model.system]]);
  if (type.collection !== 'tables') return model[type.collection];
  const parts =
    parted.get(model.tables) ??
    [undefined, true].map((kind) => new Map([...model.tables].filter(([, { holdsFiles }]) => holdsFiles === kind)));
  parted.set(model.tables, parts);
  return parts[Number(type === FILE_TABLE_TYPE)] as ReadonlyMap<number, RootObject>;
}

/** The objects of this type in one of its `rootsOf`. */
export function objectsOf({ list }: ObjectType, root: RootObject | undefined): readonly ModelObject[] {
  if (!root) return [];
  return list && isTable(root) ? root[list.key] : [root];
}

/** An object with every field at its default, and then `values`. The declaration vouches for their types. */
export function newObject<Made extends ModelObject>(type: ObjectType, values: Partial<Made> & { id: number }): Made {
  return { ...type.blank, ...defaultsOf(type.declaration), ...type.fixed?.(values.id), ...values } as Made;
}

function defaultsOf(declaration: Declaration): object {
  return Object.fromEntries(fieldsOf(declaration).map(({ property, default: value }) => [property, value]));
}

/** The table with this list in the given order, numbered from 1. */
export function withList(
  table: TableDefinition,
  key: 'attributes' | 'pipes',
  children: readonly ModelObject[],
): TableDefinition {
  return { ...table, [key]: children.map((child, position) => ({ ...child, tableId: table.id, order: position + 1 })) };
}

/**
 * What a document can name: any table or sequence, and the attributes of the table that it reads from. A table's own
 * document names its own attributes and pipes, so give that table as `own`.
 */
export function referencesOf(model: Definitions, { from }: Document, own?: ModelObject): References {
  if (isTable(own)) return { ...referencesFrom(model, own), pipes: own.pipes };
  return referencesFrom(model, typeof from === 'string' ? findNamed(tablesByName(model), from) : undefined);
}

function referencesFrom(model: Definitions, source: TableDefinition | undefined): References {
  return {
    tables: tablesByName(model),
    fileTables: fileTablesByName(model),
    sequences: byName(model.sequences),
    source: source && { name: source.name, attributes: readableAttributes(source) },
  };
}

/** As much of a table's document as decides which fields its attributes and pipes show. */
export function tableDocument(table: TableDefinition): Document {
  return writeDocument(TABLE, table, { tables: [] }, {});
}

export function documentOf(model: Definitions, { type, root, object }: Located): Document {
  const references =
    'sourceId' in object ? referencesFrom(model, model.tables.get(object.sourceId)) : referencesOf(model, {}, object);
  return writeDocument(type.declaration, object, references, type.list && isTable(root) ? tableDocument(root) : {});
}
