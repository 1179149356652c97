import { sql, type Sql } from '../../platform/sql.js';
import { formatCount } from '../../platform/wording.js';
import { MAX_RANGE, type RangeNode } from '../checked.js';
import type { Emitter } from './emitter.js';
import { emitFailure } from './failure.js';
import type { List } from './list.js';
import type { Value } from './value.js';

/** It is empty where it would count down, or where an end is null. */
export function rangeList(emitter: Emitter, node: RangeNode): List {
  const first = emitter.share(emitter.unfolded(emitter.value(node.first, 'integer')));
  const last = emitter.share(emitter.value(node.last, 'integer'));
  const count = node.count === undefined ? emitter.share(countOf(first.sql, last.sql)).sql : sql`${node.count}::bigint`;
  const values = sql`generate_series(${first.sql}, ${first.sql} + (${count} - 1)) as listed (value)`;
  return {
    type: 'integer',
    first,
    count: () => count,
    array: () => sql`array(select listed.value from ${values})`,
    aggregate: (call) => sql`(select ${call(sql`listed.value`)} from ${values})`,
  };
}

function countOf(first: Sql, last: Sql): Value {
  const count = sql`(${last}::numeric - ${first} + 1)`;
  const message = sql`concat('the range ', ${first}, '..', ${last}, ${` has more than ${formatCount(MAX_RANGE)} elements`})`;
  const refusal = emitFailure(message, sql`bigint`);
  return {
    sql: sql`case when ${count} > ${MAX_RANGE} then ${refusal} else greatest(${count}, 0)::bigint end`,
    type: 'integer',
  };
}
