import type { PipeEntity } from '../pipe/pipe.entity.js';
import { findNamed, suggestion } from '../platform/names.js';
import { NotFoundError } from '../platform/user-error.js';
import type { AttributeEntity } from '../table/attribute.entity.js';
import type { TableEntity } from '../table/table.entity.js';

/** An entity's columns as plain, immutable data. */
type Plain<Entity> = { readonly [Property in keyof Entity]: Entity[Property] };

export type AttributeDefinition = Plain<AttributeEntity>;
export type PipeDefinition = Plain<PipeEntity>;

export interface TableDefinition extends Plain<TableEntity> {
  readonly attributes: readonly AttributeDefinition[];
  readonly pipes: readonly PipeDefinition[];
}

export type ModelObject = TableDefinition | AttributeDefinition | PipeDefinition;

/** The whole model at one moment. It is also the engine's `Model`. A change makes a new one, sharing what it leaves alone. */
export type Definitions = ReadonlyMap<number, TableDefinition>;

const BY_NAME = new Intl.Collator('en', { numeric: true });
const sorted = new WeakMap<Definitions, TableDefinition[]>();

export function tablesByName(model: Definitions): readonly TableDefinition[] {
  const tables = sorted.get(model) ?? [...model.values()].sort((a, b) => BY_NAME.compare(a.name, b.name));
  sorted.set(model, tables);
  return tables;
}

export function tableNamed(model: Definitions, name: string): TableDefinition {
  const tables = tablesByName(model);
  const table = findNamed(tables, name.trim());
  if (table) return table;
  const names = tables.map((each) => each.name);
  throw new NotFoundError(`There is no table "${name}".${suggestion(name, names)}`);
}

export function tableWithId(model: Definitions, id: number): TableDefinition {
  const table = model.get(id);
  if (!table) throw new NotFoundError('There is no such table. It may have been deleted.');
  return table;
}

export function withTable(model: Definitions, table: TableDefinition): Definitions {
  return new Map(model).set(table.id, table);
}
