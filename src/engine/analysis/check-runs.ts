import { dataToRead, enabledPipes, isPulled, type Finding, type Model, type Pipe, type Table } from '../model.js';
import { ringThrough } from './order.js';

/** What is wrong with when a table runs, and with which recordsets its pipes read. */
export function checkRuns(model: Model, table: Table): Finding[] {
  return [...enabledPipes(table).flatMap((pipe) => checkRing(model, table, pipe)), ...checkUnread(model, table)];
}

function checkRing(model: Model, table: Table, pipe: Pipe): Finding[] {
  const ring = ringThrough(model, table, pipe);
  if (!ring) return [];
  const message = `The pipes form a ring: ${ring.map(({ name }) => name).join(' → ')}. Remove one of them.`;
  return [{ objectId: pipe.id, property: 'sourceId', message }];
}

function checkUnread(model: Model, table: Table): Finding[] {
  const unread = enabledPipes(table).filter((pipe) => dataToRead(model, table, pipe) === 'unread');
  const message = 'Only one pipe into a table can read Unread, and it must be a pull pipe from another table.';
  return unread
    .filter((pipe, position) => position > 0 || !isPulled(pipe) || pipe.sourceId === table.id)
    .map(({ id }) => ({ objectId: id, property: 'dataToRead', message }));
}
