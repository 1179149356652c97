import { join, sql, where, type Sql } from '../../../platform/sql.js';
import { byId } from '../../model.js';
import { column } from '../../storage/physical.js';
import { AGGREGATES } from '../aggregates.js';
import { aggregateId, groupIds } from '../pipe-attributes.js';
import { clause, over } from './clauses.js';
import type { PipeReader } from './pipe-reader.js';

/**
 * The stages after a pipe's filter. Each takes a relation and gives one, to be put after `from`. Records that differ in
 * the columns `within` are never in one group.
 */
export function staged(reader: PipeReader, from: Sql, filter: Sql, within: readonly Sql[]): Sql {
  const filtered = sql`(select * from ${from} ${where([filter])}) filtered`;
  return aggregated(reader, limited(reader, filtered, within), within);
}

function limited(reader: PipeReader, from: Sql, within: readonly Sql[]): Sql {
  const { pipe } = reader;
  if (pipe.maxPerGroup === null) return from;
  const group = [...within, ...groupIds(pipe).map(column)];
  const order = [...reader.sortKeys(pipe.sort), sql`_place`];
  // Half the time of numbering every record.
  if (pipe.maxPerGroup === 1 && group.length > 0)
    return sql`(select distinct on (${join(group)}) * from ${from} order by ${join([...group, ...order])}) limited`;
  if (group.length === 0) return sql`(select * from ${from} order by ${join(order)} limit ${pipe.maxPerGroup}) limited`;
  return sql`(select * from (select *, row_number() ${over(group, order)} as _rank from ${from}) ranked
    where _rank <= ${pipe.maxPerGroup}) limited`;
}

function aggregated({ pipe, input }: PipeReader, from: Sql, within: readonly Sql[]): Sql {
  if (pipe.aggregates.length === 0) return from;
  const group = [...within, ...groupIds(pipe).map(column)];
  const values = pipe.aggregates.map(({ attributeId, function: called }, position) => {
    const value = AGGREGATES[called].sql(
      column(attributeId),
      byId(input.attributes, attributeId),
      clause(sql`partition by`, within),
    );
    return sql`${value} as ${column(aggregateId(position))}`;
  });
  if (input.isTraced) values.push(sql`string_agg(_version::text, ',' order by _place) as _traced`);
  return sql`(select ${join([sql`min(_place) as _place`, ...group, ...values])} from ${from}
    ${clause(sql`group by`, group)} having count(*) > 0) aggregated`;
}
