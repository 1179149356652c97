import { emitExpression, placeBetween, Variables, type Bindings } from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { soundExpression, withLookups } from '../checked-table.js';
import { Names } from './columns.js';
import { Layers } from './layers.js';
import { Lookups, type Host } from './lookups.js';
import type { PipeInput } from './pipe-reader.js';
import { aloneBindings, type Setting } from './stand-alone.js';

/** The Input Multiplier's list, as a subquery of one row onto which its look-ups are joined. */
export function inputMultiplierSql(host: Host, inputs: readonly PipeInput[], setting: Setting): Sql {
  const { checked, routines, tallies, probes } = host;
  const field = { objectId: checked.table.id, property: 'inputMultiplier' };
  const expression = soundExpression(checked, 'inputMultiplier', field);
  const names = new Names('alone_');
  const layers = new Layers(names);
  const variables = Variables.of(withLookups(checked, [expression]));
  const bindings: Bindings = {
    ...aloneBindings(setting, layers, routines, probes.of(field, sql`0`)),
    lookup: (pipeId, site, place, isCall) => lookups.use(pipeId, site, place, isCall),
  };
  const lookups: Lookups = new Lookups(
    {
      ...{ checked, layers, names, routines, tallies, probes, isSample: false },
      placeFor: () => placeBetween(bindings, variables),
      constant: (pipe, value) => host.constant(pipe, value),
      passing: () => null,
    },
    inputs,
  );
  return layers.subquery(probes.around(field, emitExpression(expression, bindings, variables), sql`0`));
}
