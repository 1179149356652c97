import type { DiagramPlace } from '../engine/publishing/temp-tables.js';
import type { Definitions } from './definitions.js';

const COLLECTIONS = ['analysisModels', 'erds'] as const;

export function placesOf(model: Definitions, tableId: number): DiagramPlace[] {
  return COLLECTIONS.flatMap((collection) => [...model[collection].values()])
    .filter(({ tableIds }) => tableIds.includes(tableId))
    .map(({ id, positions }) => ({ diagramId: id, positions: positions.filter((each) => each.tableId === tableId) }));
}

/** The model with the table back in those of the diagrams that still exist. */
export function withPlaces(model: Definitions, tableId: number, places: readonly DiagramPlace[]): Definitions {
  let whole = model;
  for (const collection of COLLECTIONS) {
    const diagrams = new Map(model[collection]);
    for (const { diagramId, positions } of places) {
      const diagram = diagrams.get(diagramId);
      if (!diagram) continue;
      const tableIds = [...diagram.tableIds, tableId];
      diagrams.set(diagramId, { ...diagram, tableIds, positions: [...diagram.positions, ...positions] });
    }
    whole = { ...whole, [collection]: diagrams };
  }
  return whole;
}
