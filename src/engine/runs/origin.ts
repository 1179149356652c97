import { createHash } from 'node:crypto';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { isPulled, type Table } from '../model.js';
import type { Pin } from '../storage/pin.js';
import { idArray } from '../storage/segment.js';
import type { RunInput } from './reads.js';

/**
 * Recordsets of one table that stand for the same data share an origin: a period and its rebuilds; whatever was built
 * from one Unread delivery; a picture, and those that are made again from the same inputs. Unread delivers each
 * origin once. `recordset` is the alias of a run or an import.
 */
export function originSql(recordset: Sql): Sql {
  return sql`case when ${recordset}.kind <> 'run' then ${recordset}.id::text
    when ${recordset}.from_date < ${recordset}.to_date then concat(${recordset}.table_id, '@', extract(epoch from ${recordset}.from_date))
    else coalesce(jsonb_path_query_first(${recordset}.reads, '$[*].origin') #>> '{}', ${recordset}.id::text) end collate "C"`;
}

export interface Making {
  /** What its expressions see besides its inputs, where they see anything. */
  readonly occasion: readonly string[];
  /** The newest recordset came from the same definition and data. */
  readonly repeats: boolean;
}

interface Earlier {
  readonly id: number;
  readonly origin: string;
  readonly copyOf: number | null;
}

/**
 * Gives a picture the origin of an earlier one that was made from the same runs and imports: it differs only by
 * corrections, to them or to the definition, or comes back after a rollback. `recounts` says that it is a new one,
 * though the newest picture pulled the same.
 */
export async function withOrigin(
  db: Database,
  table: Table,
  definitionId: number,
  inputs: readonly RunInput[],
  { occasion, repeats }: Making,
): Promise<{ inputs: readonly RunInput[]; recounts: boolean }> {
  const [first, ...others] = inputs;
  if (!first) return { inputs, recounts: false };
  const pulled = pulledBy(inputs).map(digestSql);
  const parts = [...stored(inputs).map(digestSql), ...occasion.map((each) => sql`${each}::text`)];
  const runs = sql`select id, ${originSql(sql`recordset`)} as origin, reads->0->'basis' as basis, reads->0->'copyOf' as "copyOf",
    status, definition_id from millrace.recordset where table_id = ${table.id} and kind = 'run' and completion is not null`;
  const { basis, earlier, recounts } = await db.preparedRow<{
    basis: string[];
    earlier: Earlier | null;
    recounts: boolean;
  }>(sql`
    with made as materialized (select to_jsonb(array[${join(parts)}]::text[]) as basis),
    newest as (${runs} and status = 'complete' order by ordered_at desc limit 1)
    select basis, coalesce((select basis @> to_jsonb(array[${join(pulled)}]::text[]) from newest), false) as recounts,
      coalesce(
        -- A new definition may have gained or lost a pipe.
        (select to_jsonb(newest) from newest where newest.basis = made.basis
          or definition_id <> ${definitionId} and (newest.basis @> made.basis or newest.basis <@ made.basis)),
        (select to_jsonb(run) from (${runs}) run where run.basis = made.basis order by id desc limit 1)) as earlier
    from made`);
  // Two runs at once see no earlier picture, and must still agree.
  const origin = earlier?.origin ?? `${table.id}#${createHash('sha256').update(basis.join()).digest('base64url')}`;
  const copy = earlier && repeats && { copyOf: earlier.copyOf ?? earlier.id };
  return {
    inputs: [{ ...first, marks: { basis, origin, ...copy } }, ...others],
    recounts: recounts && !earlier && pulled.length > 0,
  };
}

/** The first recordset that the same definition made from the same data as the one with this id. */
export function originalSql(id: Sql): Sql {
  return sql`(select coalesce((reads->0->>'copyOf')::integer, id) from millrace.recordset where id = ${id})`;
}

function stored(inputs: readonly RunInput[]): Pin[] {
  return inputs.flatMap(({ feeds, pinned }) => (feeds ? stored(feeds) : pinned));
}

function pulledBy(inputs: readonly RunInput[]): Pin[] {
  return inputs.flatMap(({ pipe, feeds, pinned }) => (!isPulled(pipe) ? [] : feeds ? pulledBy(feeds) : pinned));
}

function digestSql(pinned: Pin): Sql {
  return sql`md5(concat(${pinned.tableId}, ' ', ${uncorrectedSql(pinned)}))`;
}

/** Where a pipe reads everything, or only typed records, a correction cannot be told from new data. */
function uncorrectedSql({ parentIds, fingerprint }: Pin): Sql {
  if (!parentIds?.length) return sql`${fingerprint}::text`;
  return sql`(select string_agg(origin, ' ' order by origin) from (select ${originSql(sql`parent`)} as origin
    from millrace.recordset parent where id = any (${idArray(parentIds)})) origins)`;
}
