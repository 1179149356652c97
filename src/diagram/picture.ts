import {
  tablesByName,
  tableWithId,
  type Definitions,
  type DiagramDefinition,
  type TableDefinition,
} from '../model/definitions.js';
import { NotFoundError } from '../platform/user-error.js';
import { MOST_SHOWN } from './diagram.declaration.js';
import { diagramWithId, type DiagramKind } from './kinds.js';

/** A saved diagram, the surroundings of one table, or with neither the whole model. */
export interface Choice {
  readonly kind: DiagramKind;
  readonly id?: number;
  readonly aroundId?: number;
}

export interface Picture {
  readonly kind: DiagramKind;
  readonly title: string;
  readonly saved?: DiagramDefinition;
  readonly tables: readonly TableDefinition[];
  /** How many more tables belong in it than it can show. */
  readonly omitted: number;
}

export function pictureOf(model: Definitions, { kind, id, aroundId }: Choice): Picture {
  if (id !== undefined) {
    const { diagram: saved, kind: own } = diagramWithId(model, id);
    if (own !== kind) throw new NotFoundError('There is nothing at this address.');
    return {
      kind,
      saved,
      title: saved.name,
      tables: saved.tableIds.map((each) => tableWithId(model, each)),
      omitted: 0,
    };
  }
  const centre = aroundId === undefined ? undefined : tableWithId(model, aroundId);
  const all = centre ? around(model, kind, centre) : tablesByName(model).filter((table) => kind.suits(table));
  const title = centre ? `Around ${centre.name}` : 'The whole model';
  return { kind, title, tables: all.slice(0, MOST_SHOWN), omitted: Math.max(0, all.length - MOST_SHOWN) };
}

/** The table, and those that lead to it, nearest first. */
export function upstream(model: Definitions, kind: DiagramKind, table: TableDefinition): TableDefinition[] {
  return reached(table, kind.reach, (each) => kind.sourceIds(each).map((id) => tableWithId(model, id)));
}

export function around(model: Definitions, kind: DiagramKind, table: TableDefinition): TableDefinition[] {
  const readers = new Map<number, TableDefinition[]>();
  for (const reader of tablesByName(model))
    for (const id of kind.sourceIds(reader)) readers.set(id, [...(readers.get(id) ?? []), reader]);
  return [
    ...new Set([...upstream(model, kind, table), ...reached(table, kind.reach, ({ id }) => readers.get(id) ?? [])]),
  ];
}

function reached(
  start: TableDefinition,
  reach: number,
  next: (table: TableDefinition) => readonly TableDefinition[],
): TableDefinition[] {
  const distances = new Map([[start, 0]]);
  for (const [table, distance] of distances) {
    if (distance >= reach) break;
    for (const each of next(table)) if (!distances.has(each)) distances.set(each, distance + 1);
  }
  return [...distances.keys()];
}
