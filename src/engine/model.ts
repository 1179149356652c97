import { findNamed } from '../platform/names.js';
import type { ValueType } from '../platform/value-type.js';
import type { CollectorKind, FileCollector } from './collecting/collector.js';
import { fileVariables } from './collecting/file-variables.js';
import { REPLY, type ExporterKind } from './exporting/exporter.js';
import type { Filter } from './filter/filter.js';
import type { Relationship } from './relations/relationship.js';

export type TableType = 'calculate' | 'merge' | 'aggregate' | 'calculateBySet' | 'cartesian';
export type Period = 'transactional' | 'variable' | 'daily' | 'monthly';
export type DataRange = 'latest' | 'all';
export type IndexScheme = 'all' | 'latest' | 'superseded' | 'none' | 'partitioned';
export type DataToRead = DataRange | 'previous' | 'allPrevious' | 'sameRun' | 'unread' | 'custom';
export type AggregateFunction = 'count' | 'distinct' | 'sum' | 'average' | 'minimum' | 'maximum' | 'percent';

/** What an expression, a filter or a reader needs to know of an attribute. */
export interface Column extends ValueType {
  readonly id: number;
  readonly name: string;
}

export interface Attribute extends Column {
  readonly expression: string | null;
  readonly primaryKey: boolean;
  readonly indexed?: boolean;
  /** Later expressions can use it through `_out`, but it is not stored. */
  readonly local: boolean;
  /** The set's next record can read it through `_cache`. */
  readonly cached: boolean;
  /** In an In Memory table, only the last record for each key comes out. */
  readonly key: boolean;
  /** People fill it in, and its value follows the primary key into each new recordset. */
  readonly kept: boolean;
  readonly mandatory: boolean;
  readonly defaultExpression: string | null;
  /** As typed. With none, any value will do. */
  readonly choices: readonly string[];
  readonly validationExpression: string | null;
  /** An Integer that is a file's UID, or a Folder Id, in the file table `fileTableId`. */
  readonly holds?: 'file' | 'files' | null;
  readonly fileTableId?: number | null;
  /** It stands for the record where another refers to it. */
  readonly displayName?: boolean;
  /** How a web address in it is shown. */
  readonly display?: 'text' | 'link' | 'preview';
}

export interface SortKey {
  readonly attributeId: number;
  readonly descending: boolean;
}

export interface IndexKey {
  readonly attributeId: number;
  readonly expression: string;
}

export interface PassedAttribute {
  readonly attributeId: number;
  /** Its name on the pipe, where that is not its own. */
  readonly label: string | null;
}

export interface AggregateAttribute {
  readonly name: string;
  readonly attributeId: number;
  readonly function: AggregateFunction;
}

export interface Pipe {
  readonly id: number;
  readonly name: string;
  readonly type: 'pull' | 'lookup' | 'push';
  readonly sourceId: number;
  readonly enabled: boolean;
  readonly static: boolean;
  /** With none, all pass. */
  readonly attributes: readonly PassedAttribute[];
  readonly dataToRead: DataToRead | null;
  readonly fromOffset: number | null;
  readonly toOffset: number | null;
  readonly maxRecordsets: number | null;
  readonly readFutureData: boolean;
  readonly includeHistory: boolean;
  readonly filter: Filter | null;
  readonly group: readonly number[];
  readonly sort: readonly SortKey[];
  readonly maxPerGroup: number | null;
  readonly aggregates: readonly AggregateAttribute[];
  readonly mandatory: boolean;
  readonly multiplier: boolean;
  readonly strategy: 'standard' | 'directed';
  /** For a Directed pipe from a collector: how many keys `_keyList` holds. */
  readonly workerSize?: number | null;
  /** How many requests of a collector may be under way at once. */
  readonly maxWorkers?: number | null;
  readonly dataExpected: boolean;
  readonly allowIncompleteRecordsets: boolean;
  readonly index: readonly IndexKey[];
  readonly indexType: 'exact' | 'best';
  readonly extractionFilter: string | null;
  /** Unset: Allow on a pipe from a table to itself, and otherwise Warn. */
  readonly onNoMatch: 'warn' | 'allow' | 'fail' | null;
}

export interface Retention {
  readonly retainAll: boolean;
  readonly keepDays: number | null;
  readonly keepRecordsets: number | null;
  readonly keepSupersededDays: number | null;
  readonly keepSupersededRecordsets: number | null;
  readonly deleteFilter: Filter | null;
}

export interface Table extends Retention {
  readonly id: number;
  readonly name: string;
  readonly enabled: boolean;
  readonly type: TableType;
  readonly period: Period;
  readonly static: boolean;
  readonly defaultDataRange: DataRange;
  readonly inputMultiplier: string | null;
  readonly outputMultiplier: string | null;
  readonly outputFilter: string | null;
  readonly trackSupersededData: boolean;
  readonly supersedePipeId: number | null;
  readonly retireWhen: string | null;
  readonly auditManualChanges: boolean;
  /** `name=value` lines. */
  readonly advancedProperties?: string | null;
  readonly databaseView?: string | null;
  readonly indexScheme?: IndexScheme;
  readonly storageType: 'database' | 'partitioned' | 'inMemory';
  /** As `2026-03-31`. */
  readonly startDate: string | null;
  readonly primaryKeyGenerator: 'internal' | 'sequence';
  readonly primaryKeySequenceId: number | null;
  readonly inMemoryCacheSize: number | null;
  readonly allowPartialSetProcessing: boolean;
  readonly preventParallelProcessing: boolean;
  readonly runAlone: boolean;
  /** A plain decimal number for each key position. */
  readonly keyTolerances: readonly string[];
  readonly attributes: readonly Attribute[];
  /** The disabled ones too. */
  readonly pipes: readonly Pipe[];
  /** Those of its own foreign keys. */
  readonly relationships?: readonly Relationship[];
  /** It is a file table: its records arrive by upload, and its attributes are fixed. */
  readonly holdsFiles?: true;
  /** It is a collector: its records come from outside for each of its readers' recordsets, and it stores none. */
  readonly collects?: CollectorKind;
  /** It is an exporter: its records are computed to be sent. */
  readonly exports?: ExporterKind;
  /** It stands in for a collector whose requests are known: see `questions.ts`. */
  readonly isAnswered?: true;
  /** A file table's records cannot be amended. */
  readonly readOnly?: boolean;
}

/** The part of the System Configuration that the engine obeys. */
export interface SystemSettings {
  /** An IANA name. */
  readonly timeZone: string;
  /** A language tag, such as `en-GB`. */
  readonly locale: string;
  readonly maxCandidateSetSize: number;
  readonly deleteTempAfterDays: number;
  readonly keepLogsDays: number;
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
  readonly system: SystemSettings;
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

export type Finding = Omit<Problem, 'tableId'>;

/** A record's lasting identity, generated for every table that has no attribute of this name. */
export const UID: Attribute = {
  id: 0,
  name: 'UID',
  type: 'integer',
  expression: null,
  primaryKey: false,
  local: false,
  cached: false,
  key: false,
  kept: false,
  mandatory: false,
  defaultExpression: null,
  choices: [],
  validationExpression: null,
};

const REPLY_ATTRIBUTES = Object.values(REPLY).map((each): Attribute => ({ ...UID, ...each }));

export function storedAttributes(table: Pick<Table, 'attributes' | 'exports'>): readonly Attribute[] {
  const own = table.attributes.filter(({ local }) => !local);
  if (!table.exports) return own;
  return table.exports === 'http' ? [...own, ...REPLY_ATTRIBUTES] : [];
}

/** The attributes that the table's readers see. */
export function readableAttributes(table: Pick<Table, 'attributes' | 'collects' | 'exports'>): readonly Attribute[] {
  const stored = storedAttributes(table);
  if (table.collects === 'file')
    return [...stored, ...fileVariables(table as FileCollector).map((variable) => ({ ...UID, ...variable }))];
  if (table.collects) return stored;
  return findNamed(stored, UID.name) ? stored : [...stored, UID];
}

export function enabledPipes(table: Pick<Table, 'pipes'>): Pipe[] {
  return table.pipes.filter(({ enabled }) => enabled);
}

/** A push pipe is read like a pull pipe. */
export function isPulled({ type }: Pick<Pipe, 'type'>): boolean {
  return type !== 'lookup';
}

export function pullPipes(table: Pick<Table, 'pipes'>): Pipe[] {
  return enabledPipes(table).filter(isPulled);
}

/** Otherwise it holds imported or typed data, and never runs. */
export function isComputed(table: Pick<Table, 'pipes' | 'inputMultiplier'>): boolean {
  return pullPipes(table).length > 0 || table.inputMultiplier !== null;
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
  if (tableOf(model, pipe.sourceId).collects) return 'latest';
  if (pipe.id === table.supersedePipeId) return 'all';
  const addsUp = table.period === 'transactional' && table.defaultDataRange === 'all';
  if (addsUp && pipe === pullPipes(table).find(({ sourceId }) => sourceId !== table.id)) return 'unread';
  return tableOf(model, pipe.sourceId).defaultDataRange;
}
