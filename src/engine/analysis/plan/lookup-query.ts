import type { BoundRecords } from '../../../expression/index.js';
import { join, NOTHING, sql, type Sql } from '../../../platform/sql.js';
import { unavailable } from './base.js';
import type { Lookup } from './lookup-join.js';
import { candidates, keyTest, listOfMatches, narrowed, type Matching } from './matching.js';
import type { Routines } from './routines.js';

/** Inside a loop or a fold there is nothing to join. Each use is a query on an indexed copy of the candidates. */
export function queryLookup(matching: Matching, routines: Routines, home: NonNullable<BoundRecords['home']>): Lookup {
  const { keys, prefix, reached } = matching;
  const indexed = [...keys, ...(prefix ? [prefix] : [])].map(({ stored }) => sql`(${stored})`);
  const copy = routines.temporary('table', (name) => {
    const index = indexed.length > 0 ? sql`create index on ${name} (${join(indexed)});` : NOTHING;
    return sql`as select * from ${candidates(matching)}; ${index} analyze ${name}`;
  });
  // A parallel worker cannot read a temporary table.
  home.hasEffects = true;
  const tests = keys.map(({ stored, wanted }) => keyTest(matching, stored, wanted));
  if (prefix) {
    const beginnings = sql`select left(${prefix.wanted}, length) from generate_series(0, length(${prefix.wanted})) length`;
    tests.push(sql`${prefix.stored} = any (array(${beginnings}))`);
  }
  const from = narrowed(matching, sql`${copy} candidates`, [...tests, ...(reached ? [reached] : [])], []);
  const query = (aggregate: Sql): Sql => sql`(select ${aggregate} from ${from})`;
  const count = (): Sql => query(sql`count(*)`);
  return {
    home,
    count,
    found: count,
    list: (attributeId) => listOfMatches(matching, attributeId, count, query),
    value: unavailable,
  };
}
