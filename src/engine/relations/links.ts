import { storageType, SCALAR_TYPES } from '../../platform/value-type.js';
import { readableAttributes, storedAttributes, UID, type Attribute, type Model, type Table } from '../model.js';
import type { Relationship } from './relationship.js';
import { storesRecords } from './stores-records.js';

/** A sound relationship, with its ends looked up. */
export interface Link<T extends Table = Table> {
  /** The relationship's. */
  readonly id: number;
  readonly name: string;
  /** The table whose records refer to the target's. */
  readonly table: T;
  readonly foreignKey: Attribute;
  readonly target: T;
  readonly key: Attribute;
}

export interface Fault {
  readonly property: keyof Relationship;
  readonly message: string;
}

/** The links of the table's own foreign keys. A relationship with an error gives none. */
export function linksFrom<T extends Table>(model: Model<T>, table: T): Link<T>[] {
  return (table.relationships ?? []).flatMap((relationship) => {
    const link = resolve(model, table, relationship);
    return 'message' in link ? [] : link;
  });
}

/** The links by which records refer to the table's. */
export function linksTo<T extends Table>(model: Model<T>, { id }: Pick<Table, 'id'>): Link<T>[] {
  return [...model.tables.values()]
    .filter(({ relationships }) => relationships?.some(({ targetId }) => targetId === id))
    .flatMap((table) => linksFrom(model, table))
    .filter(({ target }) => target.id === id);
}

/** The table's relationships that have both their ends, and yet an error, with why each gives no link. */
export function faultsFrom(model: Model, table: Table): (Relationship & { readonly reason: string })[] {
  return (table.relationships ?? [])
    .filter(({ targetId, foreignKeyId, keyId }) => targetId !== null && foreignKeyId !== null && keyId !== null)
    .flatMap((relationship) => {
      const link = resolve(model, table, relationship);
      if (!('message' in link)) return [];
      return {
        ...relationship,
        reason: `the relationship ${relationship.name} of ${table.name} has an error: ${link.message}`,
      };
    });
}

export function faultsInto(model: Model, { id }: Pick<Table, 'id'>): string[] {
  return [...model.tables.values()]
    .flatMap((table) => faultsFrom(model, table))
    .flatMap(({ targetId, reason }) => (targetId === id ? reason : []));
}

/** The link whose foreign key the attribute is, if there is one. */
export function linkOf<T extends Table>(model: Model<T>, table: T, attributeId: number): Link<T> | undefined {
  return linksFrom(model, table).find(({ foreignKey }) => foreignKey.id === attributeId);
}

/** The attributes that each tell one of the table's records from all others, for good. */
export function keysOf(table: Pick<Table, 'attributes' | 'defaultDataRange'>): Attribute[] {
  const primary = storedAttributes(table).filter(({ primaryKey }) => primaryKey);
  // With neither, each run or import would give every record a new UID.
  const hasLastingUid = primary.length > 0 || table.defaultDataRange === 'all';
  return [
    ...(primary.length === 1 ? primary : []),
    ...(hasLastingUid && readableAttributes(table).includes(UID) ? [UID] : []),
  ];
}

export function resolve<T extends Table>(model: Model<T>, table: T, relationship: Relationship): Link<T> | Fault {
  const { id, name, foreignKeyId, targetId, keyId } = relationship;
  const foreignKey = storedAttributes(table).find((attribute) => attribute.id === foreignKeyId);
  if (!foreignKey) return { property: 'foreignKeyId', message: `Choose a stored attribute of ${table.name}.` };
  const first = table.relationships?.find((each) => each.foreignKeyId === foreignKeyId);
  if (first && first.id !== id)
    return { property: 'foreignKeyId', message: `${foreignKey.name} is already the foreign key of ${first.name}.` };
  const target = model.tables.get(targetId ?? 0);
  if (!target) return { property: 'targetId', message: 'Choose the table that it refers to.' };
  const fleeting = [table, target].find((each) => !storesRecords(each));
  if (fleeting) return { property: 'targetId', message: `${fleeting.name} stores no records to relate.` };
  const key = keysOf(target).find((attribute) => attribute.id === keyId);
  if (!key) return { property: 'keyId', message: keyAdvice(target) };
  if (key === foreignKey) return { property: 'foreignKeyId', message: `${key.name} cannot refer to itself.` };
  if (storageType(key).text === storageType(foreignKey).text) return { id, name, table, foreignKey, target, key };
  const [own, wanted] = [foreignKey, key].map(({ type }) => SCALAR_TYPES[type].label);
  const difference = own === wanted ? 'another Precision than' : `the type ${own}, not ${wanted} like`;
  const message = `${foreignKey.name} has ${difference} ${key.name} of ${target.name}. Make them the same.`;
  return { property: 'foreignKeyId', message };
}

function keyAdvice(target: Table): string {
  const names = keysOf(target).map(({ name }) => name);
  return names.length > 0
    ? `The key must tell the records of ${target.name} apart: choose ${names.join(' or ')}.`
    : `Nothing tells the records of ${target.name} apart. Make one of its attributes the Primary Key.`;
}
