import { isDeepStrictEqual } from 'node:util';
import { isTable, type Definitions, type ModelObject } from '../model/definitions.js';
import { documentOf, tableDocument } from '../model/documents.js';
import { locate, withObject } from '../model/locate.js';
import type { ModelService } from '../model/model.service.js';
import { edited, InvalidDocumentError, UnconfirmedError } from '../model/objects.service.js';
import { newProblems, refusal as refusalOf } from '../model/problems.js';
import type { FieldChange } from '../platform/audit/audit-entry.entity.js';
import type { Context } from '../platform/context.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { fieldsOf, fieldValues, isShown, keyOf } from '../property-tab/declaration.js';
import { without } from '../property-tab/document.js';
import { stampOf } from '../property-tab/form.js';
import { searchAudit } from './search.js';

type Restorable = Required<FieldChange>;

/** Puts back what a field held before one audited change, as a new change. Gives that earlier change. */
export async function restoreField(
  context: Context,
  models: ModelService,
  entryId: string,
  position: number,
): Promise<FieldChange> {
  const [entry] = await searchAudit(context, { entry: entryId, kind: 'configuration' }, { entries: 1 });
  const change = entry?.changes[position];
  if (!entry?.objectId || !change?.previous) throw new NotFoundError('There is no such change to restore.');
  const { objectId } = entry;
  const restorable = { ...change, previous: change.previous };
  await models.change(context, {
    publish: 'later',
    edit: (model) => Promise.resolve({ model: withRestored(model, objectId, restorable) }),
    review: (before, after) => {
      // An old expression may use names that have since changed.
      const problems = newProblems(before, after);
      if (problems.length > 0)
        throw refusalOf(`${change.label} cannot be restored: it would bring errors.`, problems, after);
    },
  });
  return change;
}

/** It goes the way of a tab's save, and so meets the same checks. */
function withRestored(
  model: Definitions,
  id: number,
  { label, previous: { property, value } }: Restorable,
): Definitions {
  const refusal = (reason: string): UserError => new UserError(`${label} cannot be restored. ${reason}`);
  const located = locate(model, id);
  const { type, root, object } = located;
  const holdsIt = (each: ModelObject): boolean =>
    isDeepStrictEqual(fieldValues(type.declaration, each)[property], value);
  const saved = documentOf(model, located);
  const field = fieldsOf(type.declaration).find((each) => each.property === property);
  if (!field) throw refusal('There is no longer such a field.');
  if (holdsIt(object)) throw new UserError(`${label} already has that value.`);
  if (!isShown(field, saved, isTable(root) ? tableDocument(root) : {}))
    throw refusal(`It applies only to ${field.shownWhen?.description}.`);
  const key = keyOf(field);
  const lock = type.declaration.implications?.find((each) => each.key === key && each.because && each.when(saved));
  if (lock?.because) throw refusal(lock.because);
  const values = { ...fieldValues(type.declaration, object), [property]: value };
  const changed = type.declaration.toObject?.(values) ?? values;
  const written = documentOf(model, { ...located, object: { ...object, ...changed } })[key];
  const posted = written === undefined ? without(saved, [key]) : { ...saved, [key]: written };
  try {
    const restored = edited(model, { type, id }, id, { posted, opened: stampOf(type.declaration, saved) });
    if (!holdsIt(restored)) throw refusal('What it named no longer exists, or another field decides it now.');
    return withObject(model, type, restored);
  } catch (error) {
    if (!(error instanceof InvalidDocumentError)) throw error;
    const advice = error instanceof UnconfirmedError ? ' Change it in its field, where you can confirm that.' : '';
    throw refusal(`${error.details.join(' ')}${advice}`);
  }
}
