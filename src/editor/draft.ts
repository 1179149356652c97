import type { Pipe } from '../engine/model.js';
import { tableWithId, type Definitions, type ModelObject, type TableDefinition } from '../model/definitions.js';
import { referencesOf, tableDocument } from '../model/documents.js';
import { locate, withObject } from '../model/locate.js';
import { newObject } from '../model/object-types.js';
import type { Address } from '../model/objects.service.js';
import { UserError } from '../platform/user-error.js';
import { keyOf, type Form } from '../property-tab/declaration.js';
import { asMeant, readDocument } from '../property-tab/document.js';
import { documentFromForm } from '../property-tab/form.js';
import { postedList } from '../property-tab/kinds/posted.js';
import { controlOf, UNSAVED_ID } from './control.js';

/** One expression of a tab, in the model as it would be if the tab were saved. */
export interface Draft {
  readonly model: Definitions;
  readonly table: TableDefinition;
  readonly objectId: number;
  readonly property: string;
  readonly text: string;
  /** What its value is compared with has yet to be chosen, so only the expression itself can be judged. */
  readonly isUnattached: boolean;
}

/**
 * For a table, an attribute or a pipe. Unlike a save, this passes over fields that are not yet filled in: people write
 * the expression before they name the attribute.
 */
export function draftOf(saved: Definitions, address: Address, form: Form): Draft {
  const { type } = address;
  const { declaration } = type;
  const { name: control, row, field, text } = controlOf(type, form);

  const old = address.id === null ? null : locate(saved, address.id);
  const id = address.id ?? UNSAVED_ID;
  const tableId = old?.root.id ?? (type.list && address.id === null ? (address.tableId ?? 0) : id);
  const parent = type.list ? tableDocument(tableWithId(saved, tableId)) : {};
  const document = asMeant(declaration, documentFromForm(declaration, withOneRow(form, control, row)), parent);
  const { values, problems } = readDocument(
    declaration,
    document,
    referencesOf(saved, type, document, saved.tables.get(tableId)),
    parent,
  );
  const unread = problems.find(({ path }) => path[0] === keyOf(field));
  if (unread && control === keyOf(field)) throw new UserError(unread.message);

  const start = old?.object ?? { ...newObject(type, { id }), name: '', ...(type.list && { tableId }) };
  const object: ModelObject = { ...start, ...values };
  const ready =
    'index' in object ? withStandIns(object as Partial<Pipe>, tableId, field.property, unread ? text : null) : {};
  const model = withObject(saved, type, { ...object, ...ready });
  const isUnattached = 'index' in object && (unread !== undefined || !('sourceId' in values));
  return { model, table: tableWithId(model, tableId), objectId: id, property: field.property, text, isUnattached };
}

/** Drops a list's other rows, so that they cannot get in the way, and all that is wrong with the list is this row's. */
function withOneRow(form: Form, control: string, row: number): Form {
  const [key, ...path] = control.split('.');
  if (path.length === 0) return form;
  const own = control.slice(0, control.lastIndexOf('.') + 1);
  const first = path.length > 1 ? `${key}.0.` : own;
  return Object.fromEntries(
    Object.entries(form).flatMap(([name, value]) => {
      if (name.startsWith(own)) return [[first + name.slice(own.length), postedList(form, name)[row]]];
      return name.startsWith(`${key}.`) ? [] : [[name, value]];
    }),
  );
}

/** Lets a row's expression be checked before the pipe's source, or the row's attribute, has been chosen. */
function withStandIns(pipe: Partial<Pipe>, tableId: number, property: string, expression: string | null): object {
  const sourceId = pipe.sourceId ?? tableId;
  if (expression === null) return { sourceId };
  const row = { attributeId: UNSAVED_ID, expression };
  if (property === 'index') return { sourceId, index: [row] };
  const condition = { ...row, comparator: 'equals', values: [], ignoreCase: false };
  return { sourceId, filter: { match: 'all', terms: [condition] } };
}
