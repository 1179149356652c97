import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import type { Table } from '../model.js';
import { idArray } from '../storage/segment.js';
import { readsOf, type RunInput, type RunRead } from './reads.js';

/**
 * Recordsets of one table that stand for the same data share an origin: a period and its rebuilds; whatever was built
 * from one Unread delivery; a picture, and the picture that a correction upstream turns it into. Unread delivers each
 * origin once. `recordset` is the alias of a run or an import.
 */
export function originSql(recordset: Sql): Sql {
  return sql`case when ${recordset}.kind <> 'run' then ${recordset}.id::text
    when ${recordset}.from_date < ${recordset}.to_date then concat(${recordset}.table_id, '@', extract(epoch from ${recordset}.from_date))
    else coalesce(jsonb_path_query_first(${recordset}.reads, '$[*].origin') #>> '{}', ${recordset}.id::text) end collate "C"`;
}

/**
 * Gives a picture the origin of an earlier one that the same definition made from the same runs and imports: it differs
 * only by corrections, or comes back after a rollback. One that `repeats` the newest on purpose is a new one.
 */
export async function withOrigin(
  db: Database,
  table: Table,
  definitionId: number,
  inputs: readonly RunInput[],
  repeats: boolean,
): Promise<readonly RunInput[]> {
  const [first, ...others] = inputs;
  if (!first) return inputs;
  const { basis, origin } = await db.row<{ basis: string; origin: string | null }>(sql`
    select basis, (select ${originSql(sql`earlier`)} from millrace.recordset earlier
      where ${!repeats} and table_id = ${table.id} and kind = 'run' and completion is not null
        and reads->0->>'basis' = basis order by id desc limit 1) as origin
    from (select md5(array[${join([sql`${definitionId}::text`, ...readsOf(inputs).map(uncorrectedSql)])}]::text) as basis offset 0) made`);
  return [{ ...first, marks: { basis, ...(origin !== null && { origin }) } }, ...others];
}

/** Where a pipe reads everything, or only typed records, a correction cannot be told from new data. */
function uncorrectedSql({ parentIds, fingerprint }: RunRead): Sql {
  if (!parentIds?.length) return sql`${fingerprint}::text`;
  return sql`(select string_agg(origin, ' ' order by origin) from (select ${originSql(sql`parent`)} as origin
    from millrace.recordset parent where id = any (${idArray(parentIds)})) origins)`;
}
