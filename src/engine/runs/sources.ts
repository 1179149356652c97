import { dataToRead, enabledPipes, pullPipes, tableOf, type Model, type Pipe, type Table } from '../model.js';

export function isInMemory({ storageType }: Pick<Table, 'storageType'>): boolean {
  return storageType === 'inMemory';
}

/** The table, and the In Memory tables that are computed as part of it. */
export function computedWith(model: Model, table: Table): Table[] {
  const found = new Set([table]);
  for (const each of found) {
    for (const source of enabledPipes(each).map(({ sourceId }) => tableOf(model, sourceId)))
      if (isInMemory(source)) found.add(source);
  }
  return [...found];
}

/** Every pipe that building the table reads, those of its In Memory sources included. */
export function pipesRead(model: Model, table: Table): Pipe[] {
  return computedWith(model, table).flatMap(enabledPipes);
}

export function readsItself(model: Model, table: Table): boolean {
  return table.supersedePipeId !== null || pipesRead(model, table).some(({ sourceId }) => sourceId === table.id);
}

/**
 * The pipes that lead from the table to the source that it reads as Unread. There are several where they pass through
 * In Memory tables, which have no recordsets to deliver but those of their own first source.
 */
export function unreadRoute(model: Model, table: Table, readers: readonly Table[] = []): Pipe[] | null {
  if (readers.includes(table)) return null;
  for (const pipe of pullPipes(table)) {
    const source = tableOf(model, pipe.sourceId);
    const mode = readers.length === 0 ? dataToRead(model, table, pipe) : pipe.dataToRead;
    const route =
      (isInMemory(source) ? unreadRoute(model, source, [...readers, table]) : null) ??
      (mode === 'unread' ? firstStored(model, source, [...readers, table]) : null);
    if (route) return [pipe, ...route];
  }
  return null;
}

function firstStored(model: Model, source: Table, readers: readonly Table[]): Pipe[] | null {
  if (readers.includes(source) || source.collects) return null;
  if (!isInMemory(source)) return [];
  const [first] = pullPipes(source);
  const rest = first && firstStored(model, tableOf(model, first.sourceId), [...readers, source]);
  return first && rest ? [first, ...rest] : null;
}

/** The enabled tables whose runs read the source, directly or through In Memory tables. */
export function storedReaders(
  model: Model,
  source: Pick<Table, 'id'>,
  accepts: (pipe: Pipe) => boolean = () => true,
): Table[] {
  const reads = (pipe: Pipe): boolean => pipe.sourceId === source.id && accepts(pipe);
  return [...model.tables.values()].filter(
    (table) => table.enabled && !isInMemory(table) && pipesRead(model, table).some(reads),
  );
}
