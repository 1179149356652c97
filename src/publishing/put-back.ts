import type { OldValues } from '../engine/publishing/old-values.js';
import {
  tableWithId,
  withTable,
  type AttributeDefinition,
  type Definitions,
  type TableDefinition,
} from '../model/definitions.js';
import { allRoots, withObject, withoutObject } from '../model/locate.js';
import { childTypesOf, newObject, objectsOf, typeOfTable, withList } from '../model/object-types.js';
import { idsIn, usesIn } from '../model/uses.js';
import { freeName } from '../new-table/outputs.js';
import { findNamed } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { nounOf } from '../property-tab/declaration.js';
import { ATTRIBUTE_TYPE } from '../table/table.type.js';

/** The model with something put back, and a sentence for each way in which that is not as it was. */
export interface PutBack {
  readonly model: Definitions;
  readonly notes: readonly string[];
}

/** The names of the deleted tables that can still be restored, by id. */
type Restorable = ReadonlyMap<number, string>;

/** An attribute that still exists gets back only its type. `grown` says that records have been added since. */
export function withOldAttribute(model: Definitions, old: OldValues, grown: boolean, restorable: Restorable): PutBack {
  const table = tableWithId(model, old.tableId);
  const was = {
    ...newObject<AttributeDefinition>(ATTRIBUTE_TYPE, { id: old.objectId }),
    ...(old.definition as object),
    ...old.column,
  };
  const present = table.attributes.find(({ id }) => id === old.objectId);
  const { holds, fileTableId, typeInferred, display } = was;
  const notes: string[] = [];
  let attribute: AttributeDefinition;
  if (present) {
    const indexed = present.indexed && was.type !== 'bigstring';
    attribute = { ...present, ...old.column, holds, fileTableId, typeInferred, display, indexed, local: false };
  } else {
    attribute = { ...was, name: nameAmong(was.name, table.attributes, notes), primaryKey: was.primaryKey && !grown };
    if (was.primaryKey && grown) notes.push('It is no longer a primary key, since newer records have no value for it.');
  }
  return withoutLooseEnds({ model: withObject(model, ATTRIBUTE_TYPE, attribute), notes }, table.id, restorable);
}

export function withOldTable(model: Definitions, saved: TableDefinition, restorable: Restorable): PutBack {
  const type = typeOfTable(saved);
  const others = [...model.tables.values()];
  const notes: string[] = [];
  // A field that was added to Millrace after the table was deleted takes its default.
  let table = newObject<TableDefinition>(type, { ...saved, name: nameAmong(saved.name, others, notes) });
  for (const child of childTypesOf(type))
    table = withList(
      table,
      child.list.key,
      objectsOf(child, table).map((object) => newObject(child, object)),
    );
  if (table.databaseView && others.some(({ databaseView }) => databaseView === table.databaseView)) {
    notes.push(`Another table now has the Database View ${table.databaseView}.`);
    table = { ...table, databaseView: null };
  }
  return withoutLooseEnds({ model: withTable(model, table), notes }, table.id, restorable);
}

function nameAmong(name: string, others: readonly { readonly name: string }[], notes: string[]): string {
  if (!findNamed(others, name)) return name;
  const free = freeName(`${name} (restored)`, (each) => findNamed(others, each) !== undefined);
  notes.push(`Its name was taken, so it is now ${free}.`);
  return free;
}

/** Nothing held on to what it referred to, and the loss of that must not cost the data. */
function withoutLooseEnds({ model, notes }: PutBack, tableId: number, restorable: Restorable): PutBack {
  const table = tableWithId(model, tableId);
  const present = new Set(allRoots(model).flatMap(({ root }) => idsIn(root)));
  const loose = usesIn(typeOfTable(table), table).find(({ id }) => !present.has(id));
  if (!loose) return { model, notes };
  const needed = restorable.get(loose.id);
  if (needed !== undefined)
    throw new UserError(`${table.name} uses ${needed}, which has been deleted. Restore that first.`);
  const { user, field } = loose;
  const subject = `the ${nounOf(user.type.declaration)} ${user.object.name}`;
  const isKept = user.object === table || user.type === ATTRIBUTE_TYPE;
  const cleared = {
    ...user.object,
    [field.property]: field.default,
    ...(field.property === 'fileTableId' && { holds: null }),
    ...(field.property === 'primaryKeySequenceId' && { primaryKeyGenerator: 'internal' }),
  };
  const note = isKept
    ? `${field.label} of ${subject} is blank: what it named has been deleted.`
    : `It lacks ${subject}: what its ${field.label} named has been deleted.`;
  const rest = isKept ? withObject(model, user.type, cleared) : withoutObject(model, user);
  return withoutLooseEnds({ model: rest, notes: [...notes, note] }, tableId, restorable);
}
