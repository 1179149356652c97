import type { Carrying } from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import type { Layers } from './layers.js';
import type { Routines } from './routines.js';

/** `out` gives an attribute's column, and `chain` the columns in which a record and its previous one agree. */
export function carryingBindings(
  layers: Layers,
  routines: Routines,
  out: (attributeId: number) => Sql,
  chain: () => readonly Sql[],
): Carrying {
  let store: Sql | undefined;
  const storeDefinition = (name: Sql): Sql =>
    sql`(hash bigint, serial bigint generated always as identity, key jsonb, value jsonb); create index on ${name} (hash, serial)`;
  return {
    previous: (attributeId) => layers.window(sql`lag(${out(attributeId)})`, chain()),
    running: (call, partition) => layers.window(call, partition?.map((value) => layers.define(value)) ?? chain()),
    create: (kind, definition) => routines.create(kind, definition),
    store: () => (store ??= routines.temporary('table', storeDefinition)),
  };
}
