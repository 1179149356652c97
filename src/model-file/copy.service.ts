import { Injectable } from '@nestjs/common';
import { tableWithId, type ChildObject, type Definitions, type ModelObject } from '../model/definitions.js';
import { locate, withObject, type Located } from '../model/locate.js';
import { ModelService, type Edited } from '../model/model.service.js';
import { fileKeyOf } from '../model/object-type.js';
import { objectsOf } from '../model/object-types.js';
import { newObjectId } from '../model/store.js';
import { freeName } from '../new-table/outputs.js';
import type { Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { findNamed } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { fieldsOf } from '../property-tab/declaration.js';
import { FORMAT_VERSION, readModel } from './read.js';
import { entryOf } from './write.js';

type Copied = Edited & { readonly id: number };

/** Copies an object's definition, and none of its records, under a name of its own. */
@Injectable()
export class CopyService {
  constructor(private readonly model: ModelService) {}

  /** Gives the copy's id. */
  async copy(context: Context, id: number): Promise<number> {
    let copyId = id;
    await this.model.change(context, {
      publish: 'later',
      edit: async (model, db) => {
        const original = locate(model, id);
        const copied = await (original.type.list ? copyChild : copyRoot)(db, model, original);
        copyId = copied.id;
        return copied;
      },
    });
    return copyId;
  }
}

function renamed({ type, object }: Located, siblings: readonly ModelObject[]): ModelObject {
  const unshared = fieldsOf(type.declaration).filter(({ uncopied }) => uncopied);
  const proposed = type.proposal?.(siblings).name as string | undefined;
  return {
    ...object,
    ...Object.fromEntries(unshared.map((field) => [field.property, field.default])),
    name: proposed ?? freeName(`${object.name} copy`, (name) => findNamed(siblings, name) !== undefined),
  };
}

async function copyChild(db: Database, model: Definitions, original: Located): Promise<Copied> {
  const { type, root, object } = original;
  const id = await newObjectId(db);
  const copy = { ...renamed(original, objectsOf(type, tableWithId(model, root.id))), id };
  return { id, model: withObject(model, type, { ...copy, order: (object as ChildObject).order + 1 } as ChildObject) };
}

/** It is written out under its new name and read back, so that whatever in it named the original names the copy. */
async function copyRoot(db: Database, model: Definitions, original: Located): Promise<Copied> {
  const { type, root } = original;
  if (type.collection === 'system') throw new UserError(`The ${root.name} cannot be copied.`);
  const object = { ...root, ...renamed(original, [...model[type.collection].values()]) };
  const entry = entryOf(withObject(model, type, object), { type, root: object, object });
  const content = { millrace: String(FORMAT_VERSION), [fileKeyOf(type)]: [entry] };
  const read = await readModel({ content, placeOf: () => '', lineOf: () => 0 }, model, db);
  const ids = [...read.paths.keys()];
  return { id: ids[0] as number, model: read.model, verbatim: new Set(ids) };
}
