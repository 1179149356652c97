import { findNamed } from '../platform/names.js';
import type { ValueType } from '../platform/value-type.js';
import type { Filter } from './filter/filter.js';

export type TableType = 'calculate' | 'merge' | 'aggregate';
export type DataRange = 'latest' | 'all';
export type DataToRead = DataRange | 'unread';

export interface Attribute extends ValueType {
  readonly id: number;
  readonly name: string;
  readonly expression: string | null;
  readonly primaryKey: boolean;
  /** Later expressions can use it through `_out`, but it is not stored. */
  readonly local: boolean;
}

export interface SortKey {
  readonly attributeId: number;
  readonly descending: boolean;
}

export interface IndexKey {
  readonly attributeId: number;
  readonly expression: string;
}

export interface Pipe {
  readonly id: number;
  readonly name: string;
  readonly type: 'pull' | 'lookup';
  readonly sourceId: number;
  readonly dataToRead: DataToRead | null;
  readonly filter: Filter | null;
  readonly group: readonly number[];
  readonly sort: readonly SortKey[];
  readonly mandatory: boolean;
  readonly index: readonly IndexKey[];
}

export interface Table {
  readonly id: number;
  readonly name: string;
  readonly type: TableType;
  readonly defaultDataRange: DataRange;
  readonly outputFilter: string | null;
  readonly attributes: readonly Attribute[];
  readonly pipes: readonly Pipe[];
}

export interface Sequence {
  readonly id: number;
  readonly name: string;
  /** As text, since it has 64 bits. */
  readonly startValue: string;
  readonly blockSize: number;
}

/** What the engine is handed: every object by id, as immutable plain data. */
export interface Model<T extends Table = Table> {
  readonly tables: ReadonlyMap<number, T>;
  readonly sequences: ReadonlyMap<number, Sequence>;
}

/** Something wrong with a definition, and the field where it stands. */
export interface Problem {
  readonly tableId: number;
  /** The table itself, or one of its attributes or pipes. Ids are unique across all three. */
  readonly objectId: number;
  readonly property: string;
  readonly message: string;
  /** The expression at fault, and the part of it. */
  readonly excerpt?: { readonly text: string; readonly from: number; readonly to: number };
}

/** A record's lasting identity, generated for every table that has no attribute of this name. */
export const UID: Attribute = {
  id: 0,
  name: 'UID',
  type: 'integer',
  expression: null,
  primaryKey: false,
  local: false,
};

export function storedAttributes(table: Pick<Table, 'attributes'>): readonly Attribute[] {
  return table.attributes.filter(({ local }) => !local);
}

/** The attributes that the table's readers see. */
export function readableAttributes(table: Pick<Table, 'attributes'>): readonly Attribute[] {
  const stored = storedAttributes(table);
  return findNamed(stored, UID.name) ? stored : [...stored, UID];
}

export function pullPipes(table: Table): Pipe[] {
  return table.pipes.filter((pipe) => pipe.type === 'pull');
}

/** Otherwise it holds imported data, and never runs. */
export function isComputed(table: Table): boolean {
  return pullPipes(table).length > 0;
}

export function tableOf<T extends Table>(model: Model<T>, tableId: number): T {
  const table = model.tables.get(tableId);
  if (!table) throw new Error(`The model has no table ${tableId}`);
  return table;
}

export function sourceAttributes(model: Model, pipe: Pick<Pipe, 'sourceId'>): readonly Attribute[] {
  return readableAttributes(tableOf(model, pipe.sourceId));
}

/** For ids that the checker has passed. */
export function byId<T extends { readonly id: number }>(items: readonly T[], id: number): T {
  const item = items.find((candidate) => candidate.id === id);
  if (!item) throw new Error(`Nothing has the id ${id}`);
  return item;
}

/** A table that adds up reads its main input as Unread, so that a second run never counts anything twice. */
export function dataToRead(model: Model, table: Table, pipe: Pipe): DataToRead {
  if (pipe.dataToRead) return pipe.dataToRead;
  if (table.defaultDataRange === 'all' && pipe === pullPipes(table)[0] && pipe.sourceId !== table.id) return 'unread';
  return tableOf(model, pipe.sourceId).defaultDataRange;
}
