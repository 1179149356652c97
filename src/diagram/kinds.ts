import { ANALYSIS_MODEL_TYPE } from '../analysis-model/analysis-model.type.js';
import { storesRecords } from '../engine/relations/stores-records.js';
import { ERD_TYPE } from '../erd/erd.type.js';
import type { Definitions, DiagramDefinition, TableDefinition } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { NotFoundError } from '../platform/user-error.js';

/** How the two sorts of diagram differ in what they show. */
export interface DiagramKind {
  readonly type: ObjectType<DiagramDefinition>;
  /** The address of the whole model's. */
  readonly base: string;
  diagrams(model: Definitions): ReadonlyMap<number, DiagramDefinition>;
  suits(table: TableDefinition): boolean;
  /** The tables from which edges lead to this one. */
  sourceIds(table: TableDefinition): number[];
  /** How many edges away a table may be, to count as around another. */
  readonly reach: number;
}

export const ANALYSIS: DiagramKind = {
  type: ANALYSIS_MODEL_TYPE,
  base: '/analysis-models',
  diagrams: ({ analysisModels }) => analysisModels,
  suits: () => true,
  sourceIds: ({ pipes }) => pipes.map(({ sourceId }) => sourceId),
  reach: Infinity,
};

export const ERD: DiagramKind = {
  type: ERD_TYPE,
  base: '/erds',
  diagrams: ({ erds }) => erds,
  suits: storesRecords,
  sourceIds: ({ relationships }) => relationships.flatMap(({ targetId }) => targetId ?? []),
  reach: 1,
};

export const DIAGRAM_KINDS = [ANALYSIS, ERD];

export function diagramWithId(model: Definitions, id: number): { kind: DiagramKind; diagram: DiagramDefinition } {
  for (const kind of DIAGRAM_KINDS) {
    const diagram = kind.diagrams(model).get(id);
    if (diagram) return { kind, diagram };
  }
  throw new NotFoundError('There is no such diagram. It may have been deleted.');
}
