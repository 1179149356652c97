import { WHOLE_RECORD, type Carrying } from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import type { Layers } from './layers.js';
import type { Routines } from './routines.js';
import type { Steps } from './steps.js';

export function carryingBindings(layers: Layers, routines: Routines, steps: Steps): Carrying {
  let store: Sql | undefined;
  const storeDefinition = (name: Sql): Sql =>
    sql`(hash bigint, serial bigint generated always as identity, key jsonb, value jsonb); create index on ${name} (hash, serial)`;
  return {
    previous: (id, chain) => layers.window(sql`lag(${id === WHOLE_RECORD ? true : steps.out(id)})`, steps.chain(chain)),
    running: (call, among) =>
      layers.window(call, typeof among === 'string' ? steps.chain(among) : among.map((value) => layers.define(value))),
    create: (kind, definition) => routines.create(kind, definition),
    store: (): Sql => {
      layers.sharesStore = true;
      return (store ??= routines.temporary('table', storeDefinition));
    },
  };
}
