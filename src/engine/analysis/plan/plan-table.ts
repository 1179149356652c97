import { join, sql, type Sql } from '../../../platform/sql.js';
import { columnType } from '../../../platform/value-type.js';
import { storedAttributes } from '../../model.js';
import { column } from '../../storage/physical.js';
import type { CheckedTable } from '../check-table.js';
import type { Base } from './base.js';
import type { PipeInput } from './pipe-reader.js';
import { Planner, type PlanOptions } from './planner.js';

export interface Plan extends Pick<Base, 'hasSource' | 'lastPosition'>, Pick<Planner, 'steps' | 'routines'> {
  /** Gives `_position`, `_source` if it has one, and a column for each stored attribute. It needs the `routines`. */
  readonly statement: Sql;
}

/** One statement that computes the whole recordset. */
export function planTable(checked: CheckedTable, inputs: readonly PipeInput[], options: PlanOptions): Plan {
  const { table } = checked;
  const planner = new Planner(checked, inputs, options);
  const { base, layers, steps, routines } = planner;
  for (const attribute of table.attributes) planner.attribute(attribute);
  const keep = layers.condition(planner.outputFilter());
  const stored = storedAttributes(table).map(
    (each) => sql`(${planner.attribute(each)})::${columnType(each)} as ${column(each.id)}`,
  );
  const selected = [sql`_position`, ...(base.hasSource ? [sql`_source`] : []), ...stored];
  const statement = layers.write(
    base.relation(),
    (below) => sql`select ${join(selected, sql`,\n  `)}\nfrom ${below} where ${keep}`,
  );
  return {
    statement,
    steps,
    routines,
    hasSource: base.hasSource,
    lastPosition: (records) => base.lastPosition(records),
  };
}
