import { sql, type Sql } from '../../../platform/sql.js';
import { byId, isPulled } from '../../model.js';
import { typeInfo } from '../table-types.js';
import { over } from './clauses.js';
import { BOOKKEEPING } from './pipe-reader.js';
import type { Planner } from './planner.js';

/** What a self-updating table's records say of those that they supersede, as `Built` describes it. */
export function supersedingColumns(planner: Planner, pipeId: number, retires: Sql): Sql[] {
  const { checked, base, layers, lookups } = planner;
  const pipe = byId(checked.table.pipes, pipeId);
  const lookup = lookups.use(pipeId);
  const isSingle = pipe.multiplier || (isPulled(pipe) && !typeInfo(checked.table).formsSets);
  const matched = (attributeId: number, inOrder = false): Sql => {
    const sources = [{ pipeId, attributeId }];
    if (isSingle) return sql`array_remove(array[${lookup?.value(attributeId) ?? base.value(sources)}], null)`;
    const list = lookup?.list(attributeId) ?? base.list(sources);
    return inOrder ? list.array() : list.aggregate((value) => sql`array_agg(${value})`);
  };
  const uid = layers.define(sql`(${matched(BOOKKEEPING.uid, true)})[1]`);
  return [
    sql`${matched(BOOKKEEPING.version)} as _replaces`,
    sql`${matched(BOOKKEEPING.parent)} as _parents`,
    sql`${retires} as _deletes`,
    // Where several records supersede one, only the first goes on with its UID.
    sql`case when row_number() ${over([uid], layers.order)} = 1 then ${uid} end as _uid`,
  ];
}
