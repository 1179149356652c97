import {
  byName,
  fileTablesByName,
  type SequenceDefinition,
  type Definitions,
  type ModelObject,
  type TableDefinition,
} from '../model/definitions.js';
import {
  ATTRIBUTE_TYPE,
  newObject,
  objectsOf,
  PIPE_TYPE,
  referencesOf,
  FILE_TABLE_TYPE,
  FILE_TYPES,
  fileKeyOf,
  rootsOf,
  SEQUENCE_TYPE,
  TABLE_TYPE,
  type ChildType,
  withList,
  type ObjectType,
} from '../model/object-types.js';
import { findNamed, suggestion } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { nounOf, type Document, type References } from '../property-tab/declaration.js';
import { readDocument } from '../property-tab/document.js';
import { auditsByDefault, isAuditAttribute } from '../table/audit-manual-changes.js';
import { flattened, isDocument, pathTo } from './nesting.js';
import type { ParsedFile, Path } from './parse.js';

export const FORMAT_VERSION = 1;

const FILE_KEYS = ['millrace', ...FILE_TYPES.map(fileKeyOf)];

export interface ReadModel {
  readonly model: Definitions;
  /** Where each object stands in the file, by id. */
  readonly paths: ReadonlyMap<number, Path>;
}

interface Entry {
  readonly path: Path;
  readonly document: Document;
}

/** The model with the file's tables put in place of those of the same names. */
export function readModel(file: ParsedFile, current: Definitions, newId: () => Promise<number>): Promise<ReadModel> {
  return new FileReader(file, current, newId).read();
}

class FileReader {
  private readonly mistakes: string[] = [];
  private readonly paths = new Map<number, Path>();

  constructor(
    private readonly file: ParsedFile,
    private readonly current: Definitions,
    private readonly newId: () => Promise<number>,
  ) {}

  async read(): Promise<ReadModel> {
    const file = { path: [], document: this.root() };
    const sequences = new Map(this.current.sequences);
    for (const entry of this.entries(file, 'sequences', '')) {
      const sequence = await this.object(SEQUENCE_TYPE, entry, byName(this.current.sequences), this.current, null);
      sequences.set(sequence.id, sequence as SequenceDefinition);
    }
    const tables = new Map(this.current.tables);
    for (const entry of this.entries(file, 'fileTables', '')) {
      const table = await this.fileTable(entry);
      tables.set(table.id, table);
    }
    const withFileTables = { ...this.current, tables: new Map(tables) };
    const read: [Entry, TableDefinition][] = [];
    for (const entry of this.entries(file, 'tables', '')) {
      const table = await this.object(
        TABLE_TYPE,
        ownPart(entry),
        byName(rootsOf(TABLE_TYPE, this.current)),
        { ...this.current, sequences },
        null,
      );
      const whole = this.withUnlisted(
        await this.withChildren(ATTRIBUTE_TYPE, entry, table as TableDefinition, withFileTables),
      );
      tables.set(whole.id, whole);
      read.push([entry, whole]);
    }
    // Pipes come second, since they may read a table that stands later in the file.
    const sources = { ...this.current, tables: new Map(tables), sequences };
    this.refuseIfMistaken();
    for (const [entry, table] of read) {
      const whole = await this.withChildren(PIPE_TYPE, entry, table, sources);
      // Only now can the table's own fields find the attributes and pipes that they name.
      tables.set(table.id, {
        ...whole,
        ...this.values(TABLE_TYPE, ownPart(entry), referencesOf(sources, {}, whole), null),
      });
    }
    this.refuseIfMistaken();
    return { model: { ...this.current, tables, sequences }, paths: this.paths };
  }

  /** It is read twice, since its delete filter names its own attributes. */
  private async fileTable(entry: Entry): Promise<TableDefinition> {
    const { current } = this;
    const earlier = this.mistakes.length;
    const table = (await this.object(
      FILE_TABLE_TYPE,
      entry,
      fileTablesByName(current),
      current,
      null,
    )) as TableDefinition;
    if (this.mistakes.length > earlier) return table;
    return { ...table, ...this.values(FILE_TABLE_TYPE, entry, referencesOf(current, {}, table), null) };
  }

  /** The audit attributes need not be listed. */
  private withUnlisted(table: TableDefinition): TableDefinition {
    const unlisted = (this.current.tables.get(table.id)?.attributes ?? []).filter(
      (old) => isAuditAttribute(old) && !this.paths.has(old.id) && !findNamed(table.attributes, old.name),
    );
    return withList(table, 'attributes', [...table.attributes, ...unlisted]);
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

  private async withChildren(
    type: ChildType,
    parent: Entry,
    table: TableDefinition,
    model: Definitions,
  ): Promise<TableDefinition> {
    const { key } = type.list;
    const existing = objectsOf(type, this.current.tables.get(table.id));
    const children: ModelObject[] = [];
    for (const entry of this.entries(parent, key, table.name)) {
      const document = { ...type.proposal?.(children), ...entry.document };
      children.push(await this.object(type, { ...entry, document }, existing, model, parent.document));
    }
    const place = (child: ModelObject): number =>
      ('order' in child ? child.order : null) ?? children.indexOf(child) + 1;
    return withList(
      table,
      key,
      children.toSorted((a, b) => place(a) - place(b)),
    );
  }

  private async object(
    type: ObjectType,
    entry: Entry,
    existing: readonly ModelObject[],
    model: Definitions,
    parent: Document | null,
  ): Promise<ModelObject> {
    const { renamedFrom } = entry.document;
    const values = this.values(type, entry, referencesOf(model, entry.document), parent);
    const name = typeof values.name === 'string' ? values.name : '';
    const owner = ownerOf(type, name, parent);
    // Once the rename has been made there is nothing of the old name, and the same file applies again.
    const old =
      (typeof renamedFrom === 'string' ? findNamed(existing, renamedFrom) : undefined) ?? findNamed(existing, name);
    if (old && this.paths.has(old.id))
      this.mistake(entry.path, owner, `The ${nounOf(type.declaration)} ${old.name} is listed twice.`);
    const id = old?.id ?? (await this.newId());
    this.paths.set(id, entry.path);
    return newObject(type, { ...(old && 'revision' in old && { revision: old.revision }), ...values, name, id });
  }

  private values(type: ObjectType, entry: Entry, references: References, parent: Document | null): Document {
    const { declaration } = type;
    const { renamedFrom: _renamedFrom, ...written } = entry.document;
    const flat = flattened(declaration, written);
    const { values, problems } = readDocument(declaration, flat.document, references, parent ?? {});
    const owner = ownerOf(type, typeof values.name === 'string' ? values.name : '', parent);
    for (const { path, message } of flat.problems) this.mistake([...entry.path, ...path], owner, message);
    for (const {
      path: [key, ...deeper],
      message,
    } of problems)
      this.mistake([...entry.path, ...pathTo(declaration, String(key)), ...deeper], owner, message);
    return values;
  }

  private mistake(path: Path, owner: string, message: string): void {
    this.mistakes.push([this.file.placeOf(path), owner, message].filter(Boolean).join(': '));
  }

  private refuseIfMistaken(): void {
    if (this.mistakes.length > 0) throw new UserError('The model file has errors. Nothing was changed.', this.mistakes);
  }
}

/** A table's own keys, with the default of Audit Manual Changes, which depends on its lists. */
function ownPart({ path, document: { attributes, pipes, ...own } }: Entry): Entry {
  const listed = (list: unknown): Document[] => (Array.isArray(list) ? list.filter(isDocument) : []);
  const auditManualChanges = auditsByDefault({ ...own, attributes: listed(attributes), pipes: listed(pipes) });
  return { path, document: { auditManualChanges, ...own } };
}

function ownerOf(type: ObjectType, name: string, parent: Document | null): string {
  const own = parent ? `${type.declaration.name} ${name}`.trim() : name;
  return [typeof parent?.name === 'string' ? parent.name : '', own].filter(Boolean).join(', ');
}
