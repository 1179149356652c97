import { isDeepStrictEqual } from 'node:util';
import type { Filter } from '../engine/filter/filter.js';
import { withTable, type Definitions, type TableDefinition } from '../model/definitions.js';

/** Stands in for one of a table's filters, and holds a copy of its conditions. So the engine knows just one sort of filter. */
export interface NamedFilter extends Filter {
  readonly filterId: number;
}

export function namedIdOf(filter: Filter | null): number | undefined {
  return (filter as Partial<NamedFilter> | null)?.filterId;
}

/** Brings every copy up to date. A pipe whose copy changes has changed, so its table's next run is not passed over. */
export function followNamedFilters(edited: Definitions): Definitions {
  const fresh = (filter: Filter | null, owner: TableDefinition | undefined): Filter | null => {
    const filterId = namedIdOf(filter);
    const named = filterId === undefined ? undefined : owner?.filters.find(({ id }) => id === filterId);
    const copy = named && { match: 'all' as const, terms: [], ...named.filter, filterId };
    return copy && !isDeepStrictEqual(copy, filter) ? copy : filter;
  };
  let model = edited;
  for (const table of edited.tables.values()) {
    const deleteFilter = fresh(table.deleteFilter, table);
    const pipes = table.pipes.map((pipe) => {
      const filter = fresh(pipe.filter, edited.tables.get(pipe.sourceId));
      return filter === pipe.filter ? pipe : { ...pipe, filter };
    });
    if (deleteFilter !== table.deleteFilter || pipes.some((pipe, at) => pipe !== table.pipes[at]))
      model = withTable(model, { ...table, deleteFilter, pipes });
  }
  return model;
}
