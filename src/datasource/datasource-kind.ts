import type { Definitions } from '../model/definitions.js';
import type { FieldKind } from '../property-tab/declaration.js';
import { rootKind } from '../property-tab/kinds/references.js';
import type { Datasource } from './datasource.type.js';

export type DatasourceSort = 'database' | 'http';

const NOUNS = { database: 'a database', http: 'an HTTP datasource' };

function sortOf({ type }: Datasource): DatasourceSort {
  return type === 'http' ? 'http' : 'database';
}

/** It offers only those of one sort. One can be changed to the other afterwards, so check with `datasourceProblem`. */
export function datasourceKind(sort: DatasourceSort): FieldKind<number, string> {
  const kind = rootKind('datasource');
  return {
    ...kind,
    view: (chosen, references, key): object => {
      const offered = (references.roots('datasource') as readonly Datasource[]).filter((each) => sortOf(each) === sort);
      return kind.view(chosen, { ...references, roots: () => offered }, key);
    },
  };
}

/** For the `problems` of a type that uses one. */
export function datasourceProblem(
  model: Definitions,
  datasourceId: number | null | undefined,
  sort: DatasourceSort,
): { property: string; message: string }[] {
  const datasource = model.datasources.get(datasourceId ?? 0);
  if (datasource && sortOf(datasource) === sort) return [];
  const message = datasource
    ? `${datasource.name} is not ${NOUNS[sort]}.`
    : 'Datasource is needed. An administrator can add one.';
  return [{ property: 'datasourceId', message }];
}
