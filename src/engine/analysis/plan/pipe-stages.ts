import { join, sql, where, type Sql } from '../../../platform/sql.js';
import { byId } from '../../model.js';
import { column } from '../../storage/physical.js';
import { AGGREGATES } from '../aggregates.js';
import { aggregateId, groupIds } from '../pipe-attributes.js';
import { clause, over } from './clauses.js';
import type { PipeReader } from './pipe-reader.js';

/**
 * The stages after a pipe's filter. Each takes a relation and gives one, to be put after `from`. Records that differ in
 * the columns `within` are never in one group. Only the groups that meet the conditions `wanted` will be kept.
 */
export function staged(
  reader: PipeReader,
  from: Sql,
  filter: Sql,
  within: readonly Sql[],
  wanted: readonly Sql[] = [],
): Sql {
  const filtered = sql`(select * from ${from} ${where([filter])}) filtered`;
  const contenders = reader.input.sieves && within.length === 0 ? sieved(reader, filtered, wanted) : filtered;
  return aggregated(reader, limited(reader, contenders, within), within);
}

/**
 * Drops most of the records that cannot be among their group's first N, so that few are sorted. A group is dealt into N
 * heaps. The worst of the heaps' best values is a bar that at least N records reach.
 */
function sieved({ pipe }: PipeReader, from: Sql, wanted: readonly Sql[]): Sql {
  const group = groupIds(pipe).map(column);
  const [first] = pipe.sort;
  const value = first ? column(first.attributeId) : sql`_place`;
  const [best, worst, reaches] = first?.descending ? [sql`max`, sql`min`, sql`>=`] : [sql`min`, sql`max`, sql`<=`];
  const heap = pipe.maxPerGroup === 1 ? [] : [sql`_place % ${pipe.maxPerGroup}`];
  const bars = sql`select ${join(group)}, ${worst}(_best) as _bar from (
      select ${join(group)}, ${best}(${value}) as _best from ${from} ${where(wanted)} group by ${join([...group, ...heap])}
    ) heaps group by ${join(group)} having count(_best) = ${pipe.maxPerGroup}`;
  // Nulls sort last either way. A group with a null in its key finds no bar, and is kept whole.
  return sql`(select filtered.* from ${from} left join (${bars}) bars using (${join(group)})
    where coalesce(${value} ${reaches} _bar, _bar is null)) contenders`;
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
