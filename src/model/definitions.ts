import type { ActionEntity } from '../action/action.entity.js';
import type { ApplicationEntity } from '../application/application.entity.js';
import type { DatasourceEntity } from '../datasource/datasource.entity.js';
import type { DiagramEntity } from '../diagram/diagram.entity.js';
import type { CollectorKind } from '../engine/collecting/collector.js';
import type { ExporterKind } from '../engine/exporting/exporter.js';
import type { FileTableEntity } from '../file-table/file-table.entity.js';
import type { FilterEntity } from '../filter/filter.entity.js';
import type { MailAccount } from '../mail/mail-account.entity.js';
import type { PipeEntity } from '../pipe/pipe.entity.js';
import { findNamed, suggestion } from '../platform/names.js';
import { NotFoundError } from '../platform/user-error.js';
import type { RelationshipEntity } from '../relationship/relationship.entity.js';
import type { SequenceEntity } from '../sequence/sequence.entity.js';
import type { SortOrderEntity } from '../sort-order/sort-order.entity.js';
import type { SystemEntity } from '../system/system.entity.js';
import type { AttributeEntity } from '../table/attribute.entity.js';
import type { TableEntity } from '../table/table.entity.js';
import type { TaskPlan } from '../task-plan/task-plan.entity.js';
import type { ViewEntity } from '../view/view.entity.js';

/** An entity's columns as plain, immutable data. */
export type Plain<Entity> = { readonly [Property in keyof Entity]: Entity[Property] };

export type AttributeDefinition = Plain<AttributeEntity>;
export type DiagramDefinition = Plain<DiagramEntity>;
export type RelationshipDefinition = Plain<RelationshipEntity>;
export type PipeDefinition = Plain<PipeEntity>;
export type SequenceDefinition = Plain<SequenceEntity>;
export type SystemDefinition = Plain<SystemEntity>;

export interface ModelObject {
  readonly id: number;
  readonly name: string;
}

/** An object that stands by itself in the repository. */
export interface RootObject extends ModelObject {
  readonly revision: number;
  readonly applicationId?: number | null;
}

export interface ChildObject extends ModelObject {
  readonly tableId: number;
  readonly order: number;
}

/** A table's children. */
interface TableLists {
  readonly attributes: readonly AttributeDefinition[];
  readonly pipes: readonly PipeDefinition[];
  readonly relationships: readonly RelationshipDefinition[];
  readonly filters: readonly Plain<FilterEntity>[];
  readonly sortOrders: readonly Plain<SortOrderEntity>[];
  readonly views: readonly Plain<ViewEntity>[];
  readonly actions: readonly Plain<ActionEntity>[];
}

export type ListKey = keyof TableLists;

/** A table of any kind. */
export interface TableDefinition extends Plain<TableEntity>, TableLists, Partial<Omit<Plain<FileTableEntity>, 'id'>> {
  /** Its type's name, such as `table` or `file-table`. */
  readonly kind: string;
  readonly holdsFiles?: true;
  readonly collects?: CollectorKind;
  readonly exports?: ExporterKind;
}

/** The whole model at one moment. It is also the engine's `Model`. A change makes a new one, sharing what it leaves alone. */
export interface Definitions {
  readonly applications: ReadonlyMap<number, Plain<ApplicationEntity>>;
  readonly tables: ReadonlyMap<number, TableDefinition>;
  readonly sequences: ReadonlyMap<number, SequenceDefinition>;
  readonly analysisModels: ReadonlyMap<number, DiagramDefinition>;
  readonly erds: ReadonlyMap<number, DiagramDefinition>;
  readonly datasources: ReadonlyMap<number, Plain<DatasourceEntity>>;
  readonly mailAccounts: ReadonlyMap<number, MailAccount>;
  readonly taskPlans: ReadonlyMap<number, TaskPlan>;
  readonly system: SystemDefinition;
  /** By name. They belong to the accounts, and are here for Access Permissions to name. */
  readonly groups: readonly ModelObject[];
}

const BY_NAME = new Intl.Collator('en', { numeric: true });
const sorted = new WeakMap<object, RootObject[]>();

export function byName<Root extends RootObject>(objects: ReadonlyMap<number, Root>): readonly Root[] {
  const list = sorted.get(objects) ?? [...objects.values()].sort((a, b) => BY_NAME.compare(a.name, b.name));
  sorted.set(objects, list);
  return list as Root[];
}

export function tablesByName(model: Definitions): readonly TableDefinition[] {
  return byName(model.tables);
}

export function tableNamed(model: Definitions, name: string): TableDefinition {
  const tables = tablesByName(model);
  const table = findNamed(tables, name.trim());
  if (table) return table;
  const names = tables.map((each) => each.name);
  throw new NotFoundError(`There is no table "${name}".${suggestion(name, names)}`);
}

export function tableWithId(model: Definitions, id: number): TableDefinition {
  const table = model.tables.get(id);
  if (!table) throw new NotFoundError('There is no such table. It may have been deleted.');
  return table;
}

export function withTable(model: Definitions, table: TableDefinition): Definitions {
  return { ...model, tables: new Map(model.tables).set(table.id, table) };
}

export function isTable(object: ModelObject | undefined): object is TableDefinition {
  return object !== undefined && 'pipes' in object;
}
