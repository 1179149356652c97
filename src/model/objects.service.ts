import { Injectable } from '@nestjs/common';
import type { Confirmed } from '../engine/publishing/consent.js';
import { inTransaction, type Context } from '../platform/context.js';
import { requirePermission } from '../platform/permissions.js';
import { UserError } from '../platform/user-error.js';
import { keyOf, type Document } from '../property-tab/declaration.js';
import { asMeant, readDocument, summaryOf, type DocumentProblem } from '../property-tab/document.js';
import { mergeChanges, type Stamp } from '../property-tab/form.js';
import type { TypedSecrets } from '../property-tab/kinds/secret.js';
import { tableWithId, type Definitions, type ModelObject } from './definitions.js';
import { documentOf, referencesOf, tableDocument, tableIn } from './documents.js';
import { locate, withObject, withoutObject } from './locate.js';
import { ModelService } from './model.service.js';
import { risksOfChange, type ObjectType } from './object-type.js';
import { newObject } from './object-types.js';
import { newProblems, refusal } from './problems.js';
import { SecretFieldsService } from './secret-fields.service.js';
import { newObjectId } from './store.js';

/** An object that exists, or a new one with the table that it is to join. */
export type Address = { readonly type: ObjectType } & (
  { readonly id: number } | { readonly id: null; readonly tableId: number | null }
);

export interface Edit {
  readonly posted: Document;
  /** What the fields held when the user began. */
  readonly opened: Stamp;
  /** The keys of the risky changes, and the tokens of the losses, that the user has confirmed. */
  readonly confirmed?: readonly string[];
  readonly secrets?: TypedSecrets;
}

/** A refusal to save, with each reason beside its field. */
export class InvalidDocumentError extends UserError {
  constructor(readonly problems: readonly DocumentProblem[]) {
    super(
      'It was not saved.',
      problems.map(({ message }) => message),
    );
  }
}

/** Someone else has changed the same fields. `merged` has the user's values for those, and theirs for the rest. */
export class ConflictError extends InvalidDocumentError {
  constructor(
    problems: readonly DocumentProblem[],
    readonly merged: Document,
  ) {
    super(problems);
  }
}

/** The change is sound, but is saved only once the user has confirmed each of `problems`. */
export class UnconfirmedError extends InvalidDocumentError {}

/** Saves and deletes one object at a time, as its tab does. Unlike a model file, a tab may save half-done work. */
@Injectable()
export class ObjectsService {
  constructor(
    private readonly model: ModelService,
    private readonly secrets: SecretFieldsService,
  ) {}

  /** Gives the object's id. */
  async save(context: Context, address: Address, edit: Edit): Promise<number> {
    const id = address.id ?? (await newObjectId(context.db));
    await inTransaction(context, async (saving) => {
      // A conflict would quote what is saved.
      const rootId = address.id === null ? address.tableId : locate(await this.model.current(saving), id).root.id;
      for (const each of [rootId ?? id, id]) requirePermission(saving, 'view', each);
      await this.model.change(saving, {
        publish: 'later',
        confirmed: edit.confirmed,
        edit: (model) => Promise.resolve({ model: withObject(model, address.type, edited(model, address, id, edit)) }),
      });
      if (Object.keys(edit.secrets ?? {}).length > 0)
        await this.secrets.save(saving, locate(await this.model.current(saving), id), edit.secrets ?? {});
    });
    return id;
  }

  async remove(context: Context, id: number, confirmed: Confirmed = []): Promise<void> {
    await this.model.change(context, {
      confirmed,
      publish: 'later',
      edit: (model) => Promise.resolve({ model: withoutObject(model, locate(model, id)) }),
      review: (before, after) => {
        // That a table is left with no pipe or no attribute is unfinished work, not something that uses this.
        const users = newProblems(before, after).filter(
          ({ objectId, tableId, excerpt }) => objectId !== tableId || excerpt,
        );
        if (users.length === 0) return;
        throw refusal(`${locate(before, id).object.name} cannot be deleted while these use it.`, users, after);
      },
    });
    await this.secrets.forget(context, id);
  }
}

/** The object as it would be with the user's changes. It throws if they cannot be saved. */
export function edited(
  model: Definitions,
  address: Address,
  id: number,
  { posted, opened, confirmed = [] }: Edit,
): ModelObject {
  const { type } = address;
  const { declaration } = type;
  const old = address.id === null ? null : locate(model, address.id);
  const tableId = address.id === null ? address.tableId : (old?.root.id ?? null);
  const owner = type.list && tableWithId(model, tableId ?? 0);
  const parent = owner ? tableDocument(owner) : {};
  const saved = old && documentOf(model, old);
  const merged = saved ? mergeChanges(declaration, opened, posted, saved) : { document: posted, conflicts: [] };
  if (saved && merged.conflicts.length > 0) {
    throw new ConflictError(
      merged.conflicts.map((field) => ({
        path: [keyOf(field)],
        message: `Someone else has changed this to "${summaryOf(field, saved)}". Apply again to replace theirs.`,
      })),
      merged.document,
    );
  }
  const document = asMeant(declaration, merged.document, parent);
  const start = old?.object ?? newObject(type, { id });
  const { values, problems } = readDocument(
    declaration,
    document,
    referencesOf(model, type, document, owner ?? tableIn(start)),
    parent,
  );
  if (problems.length > 0) throw new InvalidDocumentError(problems);
  const risks = old && saved ? risksOfChange(type, model, old.object, saved, document) : [];
  if (risks.some(({ key }) => !confirmed.includes(key)))
    throw new UnconfirmedError(risks.map(({ key, message }) => ({ path: [key], message })));
  const object = {
    ...start,
    ...(!old && 'rangeAssumed' in start && { rangeAssumed: values.defaultDataRange === 'all' }),
    ...(type.list && { tableId }),
    ...values,
  } as ModelObject;
  const retyped = old && 'typeInferred' in old.object && Reflect.get(old.object, 'type') !== values.type;
  return retyped ? ({ ...object, typeInferred: false } as ModelObject) : object;
}
