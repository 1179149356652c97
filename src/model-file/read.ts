import { APPLICATION_TYPE } from '../application/application.type.js';
import { UID } from '../engine/model.js';
import { withAuditAttributes } from '../model/auditing.js';
import {
  byName,
  type Definitions,
  type ModelObject,
  type RootObject,
  type TableDefinition,
} from '../model/definitions.js';
import { referencesOf } from '../model/documents.js';
import { formerNames } from '../model/former-names.js';
import { fileKeyOf, type ChildType, type ObjectType } from '../model/object-type.js';
import { childTypesOf, newObject, objectsOf, rootsOf, withList } from '../model/object-types.js';
import { CHILD_TYPES, FILE_TYPES } from '../model/registry.js';
import { objectIdSupply } from '../model/store.js';
import { keptIfLeftOut } from '../permissions/left-out.js';
import type { Database } from '../platform/database/database.js';
import { findNamed, suggestion } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { nounOf, type Document } from '../property-tab/declaration.js';
import { readDocument, without } from '../property-tab/document.js';
import { NAME } from '../property-tab/kinds/simple.js';
import { auditsByDefault, hasInputs, isAuditAttribute } from '../table/audit-manual-changes.js';
import { ATTRIBUTE_TYPE, TABLE_TYPE } from '../table/table.type.js';
import { matcherFor, type Matcher } from './matching.js';
import { flattened, isDocument, pathTo } from './nesting.js';
import { MistakesError, type ParsedFile, type Path } from './parse.js';

export const FORMAT_VERSION = 1;

const FILE_KEYS = ['millrace', ...FILE_TYPES.map(fileKeyOf)];

/** Other objects name attributes, and can name only those that are stored. */
const READING_ORDER = [ATTRIBUTE_TYPE, ...FILE_TYPES, ...CHILD_TYPES.filter((type) => type !== ATTRIBUTE_TYPE)];

export interface ReadModel {
  readonly model: Definitions;
  /** Where each object stands in the file, by id. */
  readonly paths: ReadonlyMap<number, Path>;
}

interface Entry {
  readonly path: Path;
  readonly document: Document;
}

/** An entry that has been given its object's id. */
interface Placed extends Entry {
  readonly type: ObjectType;
  readonly id: number;
  readonly name: string;
  readonly parent?: Placed;
}

/** The model with the file's objects put in place of those of the same names. */
export function readModel(file: ParsedFile, current: Definitions, db: Database): Promise<ReadModel> {
  return new FileReader(file, current, db).read();
}

class FileReader {
  private readonly mistakes: { path: Path; text: string }[] = [];
  private readonly paths = new Map<number, Path>();
  private readonly placed: Placed[] = [];
  private readonly newId: () => Promise<number>;

  constructor(
    private readonly file: ParsedFile,
    private readonly current: Definitions,
    private readonly db: Database,
  ) {
    this.newId = objectIdSupply(db);
  }

  /** Every object gets its name and id before any field is read, so that the file's order does not matter. */
  async read(): Promise<ReadModel> {
    const file = { path: [], document: this.root() };
    let model = this.current;
    for (const type of FILE_TYPES) {
      const roots: RootObject[] = [];
      const entries = this.entries(file, fileKeyOf(type), '');
      const match = await this.matcher(type, entries, byName(rootsOf(type, this.current)));
      for (const entry of entries) roots.push(await this.outline(type, entry, match));
      model = withRoots(model, type, roots);
    }
    model = await this.withUnlistedApplications(model);
    for (const type of READING_ORDER) {
      const roots = this.filled(model, type);
      model = withRoots(model, type, type === TABLE_TYPE ? await this.audited(roots as TableDefinition[]) : roots);
    }
    if (this.mistakes.length === 0) return { model, paths: this.paths };
    const inOrder = this.mistakes.toSorted((a, b) => this.file.lineOf(a.path) - this.file.lineOf(b.path));
    throw new MistakesError('The model file has errors. Nothing was changed.', inOrder);
  }

  private root(): Document {
    const { content } = this.file;
    if (!isDocument(content) || content.millrace !== String(FORMAT_VERSION)) {
      throw new UserError(
        `${this.file.placeOf(['millrace'])}: a model file for this version of Millrace begins with "millrace: ${FORMAT_VERSION}".`,
      );
    }
    for (const key of Object.keys(content).filter((each) => !FILE_KEYS.includes(each))) {
      this.mistake([key], '', `"${key}" is not a known key.${suggestion(key, FILE_KEYS)}`);
    }
    return content;
  }

  private entries({ path, document }: Entry, key: string, owner: string): Entry[] {
    const list = document[key] ?? [];
    if (!Array.isArray(list)) {
      this.mistake([...path, key], owner, `"${key}" must be a list.`);
      return [];
    }
    return list.flatMap((item: unknown, position) => {
      if (isDocument(item)) return [{ path: [...path, key, position], document: item }];
      this.mistake(
        [...path, key, position],
        owner,
        `Each of "${key}" must have keys and values, such as { name: Total }.`,
      );
      return [];
    });
  }

  private async matcher(type: ObjectType, entries: readonly Entry[], old: readonly ModelObject[]): Promise<Matcher> {
    const documents = entries.map(({ document }) => document);
    const renames = old.length > 1 && documents.some(({ renamedFrom }) => renamedFrom !== undefined);
    const ids = old.map(({ id }) => id);
    return matcherFor(documents, old, renames ? await formerNames(this.db, type, ids) : new Map());
  }

  /** A root object and its children, with their names and every other field at its default. */
  private async outline(type: ObjectType, entry: Entry, match: Matcher): Promise<RootObject> {
    const existing = rootsOf(type, this.current);
    const placed = await this.place(type, ownPart(type, entry), match);
    const { id, name } = placed;
    let root = newObject<RootObject>(type, { id, name, revision: existing.get(id)?.revision ?? 0 });
    for (const childType of childTypesOf(type)) {
      const old = objectsOf(childType, existing.get(id));
      const children: ModelObject[] = [];
      const isOwnAttribute = childType === ATTRIBUTE_TYPE && type === TABLE_TYPE;
      const entries = this.entries(entry, childType.list.key, name).filter(
        ({ document }) => !isOwnAttribute || !isGeneratedUid(document, entry.document, old),
      );
      const matchChild = await this.matcher(childType, entries, old);
      for (const { path, document } of entries) {
        const proposed = { path, document: { ...childType.proposal?.(children), ...document } };
        const child = await this.place(childType, proposed, matchChild, placed);
        children.push(newObject(childType, { id: child.id, name: child.name }));
      }
      // The audit attributes need not be listed.
      const unlisted = (isOwnAttribute ? old : []).filter(
        (each) => isAuditAttribute(each) && !this.paths.has(each.id) && !findNamed(children, each.name),
      );
      root = withList(root as TableDefinition, childType.list.key, [...children, ...unlisted]);
    }
    return root;
  }

  private async place(
    type: ObjectType,
    { path, document: { renamedFrom, ...document } }: Entry,
    match: Matcher,
    parent?: Placed,
  ): Promise<Placed> {
    const name = NAME.safeParse(document.name).data ?? '';
    const old = match({ name, renamedFrom });
    const placed = { type, path, document, name, parent, id: old?.id ?? (await this.newId()) };
    if (renamedFrom !== undefined && typeof renamedFrom !== 'string')
      this.mistake([...path, 'renamedFrom'], ownerOf(placed), '"renamedFrom" must be a name. Put it in quotes.');
    if (old && this.paths.has(old.id))
      this.mistake(path, ownerOf(placed), `The ${nounOf(type.declaration)} ${old.name} is listed twice.`);
    this.paths.set(placed.id, path);
    this.placed.push(placed);
    return placed;
  }

  /** The audit attributes need not be listed, and yet a view or a pipe can name them. */
  private async audited(tables: readonly TableDefinition[]): Promise<TableDefinition[]> {
    const whole: TableDefinition[] = [];
    for (const table of tables) {
      const old = this.current.tables.get(table.id);
      whole.push(table.period === 'transactional' ? await withAuditAttributes(old, table, this.newId) : table);
    }
    return whole;
  }

  /** An application is only a folder, so naming one is enough to make it. */
  private async withUnlistedApplications(outlined: Definitions): Promise<Definitions> {
    let model = outlined;
    for (const { document } of this.placed) {
      const name = NAME.safeParse(document.application).data;
      if (!name || findNamed(byName(model.applications), name)) continue;
      model = withRoots(model, APPLICATION_TYPE, [
        newObject<RootObject>(APPLICATION_TYPE, { id: await this.newId(), name }),
      ]);
    }
    return model;
  }

  /** The root objects that the file has objects of this type in, with those objects' fields read. */
  private filled(model: Definitions, type: ObjectType): RootObject[] {
    const values = new Map<number, Document>();
    const roots = new Set<RootObject>();
    for (const placed of this.placed.filter((each) => each.type === type)) {
      const { id } = placed.parent ?? placed;
      roots.add(rootsOf(type, model).get(id) as RootObject);
      values.set(placed.id, { ...this.values(model, placed), name: placed.name });
    }
    return [...roots].map((root) =>
      type.list ? withValues(root as TableDefinition, type as ChildType, values) : { ...root, ...values.get(root.id) },
    );
  }

  private values(model: Definitions, placed: Placed): Document {
    const { type, parent } = placed;
    const { declaration } = type;
    const flat = flattened(declaration, placed.document);
    const references = referencesOf(model, type, flat.document, model.tables.get((parent ?? placed).id));
    const context = parent ? { ...parent.document, kind: parent.type.declaration.name } : {};
    const { values, problems } = readDocument(declaration, flat.document, references, context);
    const owner = ownerOf(placed);
    for (const { path, message } of flat.problems) this.mistake([...placed.path, ...path], owner, message);
    for (const { path, message } of problems)
      this.mistake([...placed.path, ...pathTo(declaration, String(path[0])), ...path.slice(1)], owner, message);
    const old = parent
      ? objectsOf(type, this.current.tables.get(parent.id)).find(({ id }) => id === placed.id)
      : rootsOf(type, this.current).get(placed.id);
    return { ...values, ...keptIfLeftOut(this.current, old, flat.document) };
  }

  private mistake(path: Path, owner: string, message: string): void {
    this.mistakes.push({ path, text: [this.file.placeOf(path), owner, message].filter(Boolean).join(': ') });
  }
}

/** Where nothing could fill it, an entry for UID stands for the generated one. A table that is loaded may have its own. */
function isGeneratedUid({ name, type, ...rest }: Document, table: Document, old: readonly ModelObject[]): boolean {
  const isPlain = type === 'integer' && Object.keys(without(rest, ['primaryKey', 'description', 'order'])).length === 0;
  const isUid = typeof name === 'string' && findNamed([UID], name) !== undefined;
  return isUid && isPlain && !findNamed(old, UID.name) && hasInputs(outlineOf(table));
}

function outlineOf(table: Document): Document & { attributes: Document[]; pipes: Document[] } {
  const listed = (list: unknown): Document[] => (Array.isArray(list) ? list.filter(isDocument) : []);
  return { ...table, attributes: listed(table.attributes), pipes: listed(table.pipes) };
}

function withRoots(model: Definitions, { collection }: ObjectType, roots: readonly RootObject[]): Definitions {
  if (roots.length === 0 || collection === 'system') return model;
  const added = roots.map((root) => [root.id, root] as const);
  return { ...model, [collection]: new Map<number, RootObject>([...model[collection], ...added]) };
}

/** A child stands where its Order says, or else where the file lists it. */
function withValues(table: TableDefinition, type: ChildType, values: ReadonlyMap<number, Document>): TableDefinition {
  const children = objectsOf(type, table).map((child, position) => {
    const own = values.get(child.id);
    return { ...child, ...own, order: own ? ((own.order as number | null) ?? position + 1) : Infinity };
  });
  return withList(
    table,
    type.list.key,
    children.toSorted((a, b) => a.order - b.order),
  );
}

/** An entry without its lists. A table's default of Audit Manual Changes depends on them. */
function ownPart(type: ObjectType, { path, document }: Entry): Entry {
  const own = without(
    document,
    childTypesOf(type).map(({ list }) => list.key),
  );
  if (type !== TABLE_TYPE) return { path, document: own };
  return { path, document: { auditManualChanges: auditsByDefault(outlineOf(document)), ...own } };
}

function ownerOf({ type, name, parent }: Placed): string {
  return [parent?.name, parent ? `${nounOf(type.declaration)} ${name}`.trim() : name].filter(Boolean).join(', ');
}
