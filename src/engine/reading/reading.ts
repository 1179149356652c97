import type { Context } from '../../platform/context.js';
import type { Database, TextRow } from '../../platform/database/database.js';
import { identifier, sql, type Sql } from '../../platform/sql.js';
import { isText, type ValueType } from '../../platform/value-type.js';
import { asStored, inTimeZone } from '../analysis/time-zone.js';
import { overwrittenWarning } from '../as-of/past-pin.js';
import { promptsOf } from '../filter/check-filter.js';
import type { Model, Table } from '../model.js';
import { indexedValue } from '../storage/indexed-value.js';
import type { Pin } from '../storage/pin.js';
import { ROOT_COLLATION } from './collation.js';
import { seenValue, type Field, type PinnedLink } from './fields.js';
import { memoryKey, memoryOf, type Memory } from './memory.js';
import type { Mark } from './narrowing.js';
import { orderSql, type FieldSort, type OrderKey } from './ordering.js';
import { refuseIfOvertaken } from './overtaken.js';
import type { Relation } from './relation.js';
import type { Choices, OfferedFilter, Screen } from './screen.js';
import type { Selection } from './selection.js';

export function hasIndex({ shape }: Pin, { link, aggregate, period, attribute }: Field): boolean {
  return !link && !aggregate && !period && (shape.indexed?.includes(attribute.id) ?? false);
}

interface Parts {
  readonly context: Context;
  readonly model: Model;
  readonly table: Table;
  readonly screen: Screen;
  readonly choices: Choices;
  readonly selection: Selection;
  readonly links: readonly PinnedLink[];
  readonly fields: readonly Field[];
  readonly known: readonly Field[];
  readonly filter?: OfferedFilter;
  readonly marks: readonly Mark[];
  readonly sort: { readonly chosen: readonly FieldSort[]; readonly whole: readonly FieldSort[] };
  readonly relation: Relation;
  readonly collation: string;
}

/** Of an array and a string, in memory. */
const CELL_BYTES = 32;

export class Reading {
  readonly context: Context;
  readonly model: Model;
  readonly table: Table;
  readonly screen: Screen;
  readonly choices: Choices;
  readonly selection: Selection;
  readonly pinned: Pin;
  readonly fields: readonly Field[];
  /** The fields that are not hidden. */
  readonly shown: readonly Field[];
  /** The fields of the screen's groups and of their records, which are all that a user can filter by. */
  readonly known: readonly Field[];
  readonly grouped: boolean;
  /** The offered filter that applies. */
  readonly filter?: OfferedFilter;
  readonly marks: readonly Mark[];
  readonly sort: readonly FieldSort[];
  readonly relation: Relation;
  readonly memory: Memory;

  constructor(private readonly parts: Parts) {
    this.context = parts.context;
    this.model = parts.model;
    this.table = parts.table;
    this.screen = parts.screen;
    this.choices = parts.choices;
    this.selection = parts.selection;
    this.pinned = parts.selection.pinned;
    this.fields = parts.fields;
    this.known = parts.known;
    this.filter = parts.filter;
    this.marks = parts.marks;
    this.sort = parts.sort.chosen;
    this.relation = parts.relation;
    this.memory = memoryOf(parts.context.db);
    this.grouped = this.fields.some(({ aggregate }) => aggregate);
    const shown = this.fields.filter((field) => !parts.choices.hidden?.includes(field.key) || !this.canHide(field));
    this.shown = shown.length > 0 ? shown : this.fields;
  }

  /** A group cannot be read without the values that make it. */
  canHide({ aggregate }: Field): boolean {
    return !this.grouped || aggregate !== null;
  }

  /** As of a past moment: what has since been overwritten, in the table and in those that it takes attributes from. */
  get warnings(): string[] {
    const related = this.parts.links.filter((link) => this.known.some((field) => field.link === link));
    const read = [{ target: this.table, selection: this.selection }, ...related];
    return [...new Set(read.flatMap(({ target, selection }) => overwrittenWarning(target, selection.past) ?? []))];
  }

  get prompts(): string[] {
    return promptsOf(this.screen.backgroundFilter, this.filter?.filter ?? null);
  }

  /** Filtered, ungrouped and in no order: `_place`, `_version`, `_parent`, each attribute, and each field's `source`. */
  get records(): Sql {
    return this.relation.records([...this.fields, ...this.sortedFields]);
  }

  /** The groups, or else the records: `_place` and each field's `value`. */
  get rows(): Sql {
    return this.grouped ? this.relation.groups() : this.records;
  }

  /** As `rows`, without the work of reading other tables for fields that are not wanted. */
  rowsWith(fields: readonly Field[]): Sql {
    return this.grouped ? this.relation.groups() : this.relation.records(fields);
  }

  get sortedFields(): Field[] {
    return this.parts.sort.whole.map(({ field }) => field);
  }

  /** Whether the first of the `keys` may have an index. */
  get sortsByIndex(): boolean {
    const [field] = this.sortedFields;
    if (!field || field.name || this.grouped || !hasIndex(this.pinned, field)) return false;
    return !isText(field.type.type) || this.parts.collation === ROOT_COLLATION;
  }

  get keys(): OrderKey[] {
    return this.parts.sort.whole.flatMap(({ field, descending }, at) => {
      const seen = seenValue(field);
      const key = { sql: this.collated(seen.sql, seen), descending };
      const isCut = at === 0 && isText(seen.type) && this.sortsByIndex;
      return isCut ? [{ sql: indexedValue(field.source, field.attribute), descending }, key] : key;
    });
  }

  /** What follows `order by`, for `rows`. */
  get order(): Sql {
    return orderSql(this.keys);
  }

  /** Text sorts as the Locale's people expect (a, B, é, Z), not by code point. */
  collated(value: Sql, { type }: ValueType): Sql {
    return isText(type) ? sql`(${value} collate ${identifier(this.parts.collation)})` : value;
  }

  /** For the select list of a statement that is `run`. */
  stored(value: Sql, type: ValueType): Sql {
    return asStored(value, type, this.model.system.timeZone);
  }

  /** In the system's time zone, which says what day a Datetime falls on. */
  run<T>(work: (db: Database) => Promise<T>): Promise<T> {
    const [{ db }, { timeZone }] = [this.context, this.model.system];
    return (timeZone === 'UTC' ? work(db) : inTimeZone(db, timeZone, work)).catch(refuseIfOvertaken);
  }

  /** Stands for the statement's result until any of its tables is written to. */
  keyOf(statement: Sql): string {
    const pins = [this.pinned, ...this.parts.links.map(({ selection }) => selection.pinned)];
    const versions = pins.map(({ tableId, dataVersion, fingerprint }) => [tableId, dataVersion, fingerprint]);
    return memoryKey(statement.text, versions, this.model.system.timeZone);
  }

  /** The rows of a statement that reads nothing but this reading's relations. They are shared, so leave them as they are. */
  async remembered(statement: Sql): Promise<TextRow[]> {
    const key = this.keyOf(statement);
    return (
      this.memory.get<TextRow[]>(key) ??
      this.memory.once(key, async () => {
        const rows = await this.run((db) => db.textRows(statement));
        const bytes = rows.flat().reduce((sum, value) => sum + CELL_BYTES + 2 * (value?.length ?? 0), 0);
        this.memory.set(key, rows, bytes);
        return rows;
      })
    );
  }
}
