import { enabledPipes, tableOf, type Model, type Pipe, type Table } from '../model.js';

/** The tables of a ring that this pipe closes, in the direction of flow. */
export function ringThrough(model: Model, table: Table, pipe: Pipe): Table[] | null {
  const seen = new Set<number>();
  const pathTo = (current: Table): Table[] | null => {
    if (current.id === table.id) return [current];
    if (seen.has(current.id)) return null;
    seen.add(current.id);
    for (const { sourceId } of enabledPipes(current).filter((each) => runsSourceFirst(current, each))) {
      const path = pathTo(tableOf(model, sourceId));
      if (path) return [...path, current];
    }
    return null;
  };
  const path = runsSourceFirst(table, pipe) ? pathTo(tableOf(model, pipe.sourceId)) : null;
  return path && [...path, table];
}

function runsSourceFirst(table: Table, pipe: Pipe): boolean {
  return pipe.enabled && !pipe.static && pipe.sourceId !== table.id;
}
