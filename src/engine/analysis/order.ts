import { enabledPipes, isComputed, tableOf, type Model, type Pipe, type Table } from '../model.js';

/** The other tables that feed it directly. */
function feeders(model: Model, table: Table, pipes = enabledPipes(table)): Table[] {
  const ids = new Set(pipes.map(({ sourceId }) => sourceId).filter((id) => id !== table.id));
  return [...ids].map((id) => tableOf(model, id));
}

/** The target and everything that feeds it, each once, and each after its feeders. */
export function upstreamOrder(model: Model, target: Table): Table[] {
  const seen = new Set<number>();
  const order: Table[] = [];
  const visit = (table: Table): void => {
    if (seen.has(table.id)) return;
    seen.add(table.id);
    if (isComputed(table)) feeders(model, table).forEach(visit);
    order.push(table);
  };
  visit(target);
  return order;
}

/** The tables of a ring that this pipe closes, in the direction of flow. A pipe to itself, or a static one, closes none. */
export function ringThrough(model: Model, table: Table, pipe: Pipe): Table[] | null {
  const seen = new Set<number>();
  const pathTo = (current: Table): Table[] | null => {
    if (current.id === table.id) return [current];
    if (seen.has(current.id)) return null;
    seen.add(current.id);
    for (const feeder of feeders(model, current, enabledPipes(current).filter((each) => !each.static))) {
      const path = pathTo(feeder);
      if (path) return [...path, current];
    }
    return null;
  };
  const path = pipe.static || !pipe.enabled || pipe.sourceId === table.id ? null : pathTo(tableOf(model, pipe.sourceId));
  return path && [...path, table];
}
