import {
  dataToRead,
  enabledPipes,
  isComputed,
  isPulled,
  tableOf,
  type Finding,
  type Model,
  type Pipe,
  type Table,
} from '../model.js';
import { computedWith, isInMemory, unreadRoute } from '../runs/sources.js';
import { ringThrough } from './order.js';

/** What is wrong with when a table runs, and with which recordsets its pipes read. */
export function checkRuns(model: Model, table: Table): Finding[] {
  return [
    ...enabledPipes(table).flatMap((pipe) => [...checkRing(model, table, pipe), ...checkInMemory(model, table, pipe)]),
    ...checkUnread(model, table),
    ...checkStartDate(table),
  ];
}

function checkRing(model: Model, table: Table, pipe: Pipe): Finding[] {
  const ring = ringThrough(model, table, pipe);
  if (!ring) return [];
  const message = `The pipes form a ring: ${ring.map(({ name }) => name).join(' → ')}. Make one of them Static, or remove it.`;
  return [{ objectId: pipe.id, property: 'sourceId', message }];
}

function checkInMemory(model: Model, table: Table, pipe: Pipe): Finding[] {
  const source = tableOf(model, pipe.sourceId);
  if (!isInMemory(source)) return [];
  if (isInMemory(table) && computedWith(model, source).some(({ id }) => id === table.id)) {
    const message = `${table.name} is In Memory and stores nothing, so it cannot read itself.`;
    return [{ objectId: pipe.id, property: 'sourceId', message }];
  }
  if (pipe.dataToRead !== 'previous' && pipe.dataToRead !== 'allPrevious' && pipe.dataToRead !== 'custom') return [];
  const message = `${source.name} is In Memory, so it has no earlier recordsets. Choose them on its own pipes.`;
  return [{ objectId: pipe.id, property: 'dataToRead', message }];
}

function checkUnread(model: Model, table: Table): Finding[] {
  const route = unreadRoute(model, table);
  if (route?.[0] && table.period !== 'transactional') {
    const message = 'Only a Transactional table can read Unread. Any other makes one recordset for each period.';
    return [{ objectId: route[0].id, property: 'dataToRead', message }];
  }
  const unread = enabledPipes(table).filter(
    (pipe) => pipe === route?.[0] || dataToRead(model, table, pipe) === 'unread',
  );
  const message = 'Only one pipe into a table can read Unread, and it must be a pull pipe from another table.';
  return unread
    .filter((pipe, position) => position > 0 || !isPulled(pipe) || pipe.sourceId === table.id)
    .map(({ id }) => ({ objectId: id, property: 'dataToRead', message }));
}

function checkStartDate(table: Table): Finding[] {
  if (table.period === 'transactional' || table.startDate !== null || !isComputed(table) || isInMemory(table))
    return [];
  return [
    { objectId: table.id, property: 'startDate', message: 'It needs a Start Date, at which its first period begins.' },
  ];
}
