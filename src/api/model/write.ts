import type { Problem } from '../../engine/model.js';
import { ModelFileService, type ApplyOptions } from '../../model-file/model-file.service.js';
import { flattened, pathTo, pathToProperty } from '../../model-file/nesting.js';
import { MistakesError, type ParsedFile, type Path } from '../../model-file/parse.js';
import { FORMAT_VERSION } from '../../model-file/read.js';
import { type ChildObject, type Definitions } from '../../model/definitions.js';
import type { Difference } from '../../model/differences.js';
import { referencesOf, tableDocument } from '../../model/documents.js';
import { withObject, type Located } from '../../model/locate.js';
import { ModelService, type Edited } from '../../model/model.service.js';
import { fileKeyOf } from '../../model/object-type.js';
import { newObject, objectsOf } from '../../model/object-types.js';
import { InvalidDocumentError } from '../../model/objects.service.js';
import { newProblems, refusal } from '../../model/problems.js';
import { newObjectId } from '../../model/store.js';
import { keptIfLeftOut } from '../../permissions/left-out.js';
import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { dryRun } from '../../platform/dry-run.js';
import { nounOf, type Document } from '../../property-tab/declaration.js';
import { readDocument } from '../../property-tab/document.js';
import { ApiError } from '../errors.js';
import type { Call } from '../operation.js';
import { findObject, objectNamed, viewableTable, type Collection } from './find.js';

/** A document, and the name of the object that it replaces. With none, it makes a new one. */
export interface Writing extends Collection {
  readonly document: Document;
  readonly replaces?: string;
}

/** As in a model file, it is published at once, and half-done work is refused. */
export function writeObject(call: Call, writing: Writing, options: ApplyOptions): Promise<Difference[]> {
  if ('renamedFrom' in writing.document)
    throw ApiError.at('refused', 'renamedFrom', 'To rename it, PUT it to its present address with its new "name".');
  return (writing.type.list ? writeChild : writeRoot)(call, writing, options);
}

/** The object that is replaced, if any. No other may have the document's name. */
function replaced(model: Definitions, writing: Writing): Located | undefined {
  const { type, document, replaces } = writing;
  const old = replaces === undefined ? undefined : objectNamed(model, writing, replaces);
  const namesake = typeof document.name === 'string' ? findObject(model, writing, document.name) : undefined;
  if (!namesake || namesake.object.id === old?.object.id) return old;
  throw ApiError.at('conflict', 'name', `The ${nounOf(type.declaration)} ${namesake.object.name} exists already.`);
}

async function writeRoot({ services, context }: Call, writing: Writing, options: ApplyOptions): Promise<Difference[]> {
  const fileOf = (model: Definitions): ParsedFile => {
    const old = replaced(model, writing)?.object;
    const entry = { ...(old && { renamedFrom: old.name }), ...writing.document };
    const content = { millrace: String(FORMAT_VERSION), [fileKeyOf(writing.type)]: [entry] };
    return { content, placeOf: () => '', lineOf: () => 0 };
  };
  try {
    return await services.get(ModelFileService).applyMade(context, fileOf, options);
  } catch (error) {
    if (!(error instanceof MistakesError)) throw error;
    const mistakes = error.mistakes.map(({ path, text }) => ({ path: path?.slice(2), text }));
    throw new MistakesError('It was not saved.', mistakes);
  }
}

/** Unlike a file that holds its whole table, it lets a rename reach the table's other expressions and views. */
function writeChild({ services, context }: Call, writing: Writing, options: ApplyOptions): Promise<Difference[]> {
  const change = (inner: Context): Promise<Difference[]> =>
    services.get(ModelService).change(inner, {
      publish: 'now',
      confirmed: options.allowDataLoss ? 'any' : [],
      onLosses: options.onLosses,
      edit: (model, db) => withChild(model, db, writing),
      review: (before, after) => {
        // A table is unfinished until it has both a pipe and an attribute, and they come one at a time.
        const problems = newProblems(before, after).filter(
          ({ objectId, tableId, excerpt }) => objectId !== tableId || excerpt,
        );
        if (problems.length === 0) return;
        const { message, details } = refusal('It was not saved.', problems, after);
        const own = findObject(after, writing, writing.document.name as string)?.object.id;
        const pathOf = ({ objectId, property }: Problem): Path | undefined =>
          objectId === own ? pathToProperty(writing.type.declaration, property) : undefined;
        throw new MistakesError(
          message,
          problems.map((problem, at) => ({ path: pathOf(problem), text: details[at] ?? '' })),
        );
      },
    });
  return options.dryRun ? dryRun(context, change) : change(context);
}

async function withChild(model: Definitions, db: Database, writing: Writing): Promise<Edited> {
  const { type } = writing;
  const { declaration } = type;
  const table = viewableTable(model, writing.actor, writing.tableName ?? '');
  const old = replaced(model, writing)?.object as ChildObject | undefined;
  const earlier = objectsOf(type, table).slice(0, old && old.order - 1);
  const flat = flattened(declaration, { ...type.proposal?.(earlier), ...writing.document });
  const references = referencesOf(model, type, flat.document, table);
  const { values, problems } = readDocument(declaration, flat.document, references, tableDocument(table));
  const placed = problems.map(({ path: [key, ...rest], message }) => ({
    path: [...pathTo(declaration, String(key)), ...rest],
    message,
  }));
  if (flat.problems.length + placed.length > 0) throw new InvalidDocumentError([...flat.problems, ...placed]);
  const id = old?.id ?? (await newObjectId(db));
  const order = (values.order as number | null | undefined) ?? old?.order ?? 0;
  const kept = keptIfLeftOut(model, old, flat.document);
  const child = newObject<ChildObject>(type, { ...values, ...kept, id, order, tableId: table.id });
  return { model: withObject(model, type, child) };
}
