import type { Database, TextRow } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import { fetchBatches } from '../reading/stream.js';
import { recordsAtSql } from '../storage/records.js';
import type { Comparison } from './comparison.js';
import { remembered } from './remembered.js';
import { differencesSql, joining, KINDS, type Kind } from './statement.js';
import { requireKey, requireUnique, tallySql, type Tally } from './unique-key.js';

/** One record that was added, removed or changed. It has a value for each of the comparison's `attributes`. */
export interface Difference {
  readonly kind: Kind;
  readonly before: TextRow | null;
  readonly after: TextRow | null;
  /** The attributes that changed. */
  readonly changedIds: readonly number[];
}

export interface Counts extends Readonly<Record<Kind | 'unchanged', number>> {
  /** By attribute id, in how many records it changed. */
  readonly changes: Readonly<Record<number, number>>;
}

/** Each pass reads every record, so the places of this many differences of each kind are kept from it. */
const STRETCH = 10_000;
const CELLS_PER_BATCH = 20_000;

/** The places on each side. */
type Places = readonly [before: number | null, after: number | null];

type Pass = Tally & Pick<Counts, 'changes'> & { readonly places: readonly (readonly Places[])[] };

/** Refuses a key that is not unique, as does all that reads differences. */
export async function countDifferences(comparison: Comparison): Promise<Counts> {
  const { added, removed, changed, pairs, changes } = await pass(comparison, 0);
  return { added, removed, changed, unchanged: pairs - added - removed - changed, changes };
}

/** A page of those of these kinds: one kind after another, each in the order that its records were made. */
export async function readDifferences(
  comparison: Comparison,
  kinds: readonly Kind[],
  offset: number,
  size: number,
): Promise<Difference[]> {
  const counts = await countDifferences(comparison);
  const places: Places[] = [];
  let skipped = 0;
  for (const kind of kinds) {
    for (let at = Math.max(0, offset - skipped); at < counts[kind] && places.length < size;) {
      const start = at - (at % STRETCH);
      const stretch = (await pass(comparison, start)).places[KINDS.indexOf(kind)] ?? [];
      places.push(...stretch.slice(at - start, at - start + size - places.length));
      at = start + STRETCH;
    }
    skipped += counts[kind];
  }
  if (places.length === 0) return [];
  const found = differencesSql(comparison, 'values', (side, attributes) => {
    const wanted = places.flatMap((pair) => pair[side === 'before' ? 0 : 1] ?? []);
    return recordsAtSql(comparison[side].pinned, attributes, wanted);
  });
  return (await comparison.context.db.textRows(inOrderSql(sql`(${found})`)).catch(refuseIfOvertaken)).map(differenceOf);
}

/** Hands every difference to `consume` in that same order, a batch at a time. Any refusal comes first. */
export function streamDifferences(
  comparison: Comparison,
  consume: (batches: AsyncIterable<Difference[]>, counts: Readonly<Record<Kind, number>>) => Promise<void>,
): Promise<void> {
  requireKey(comparison);
  const found = sql`pg_temp.differences`;
  async function* batches(db: Database): AsyncGenerator<Difference[]> {
    const size = Math.ceil(CELLS_PER_BATCH / (2 * comparison.attributes.length));
    for await (const rows of fetchBatches(db, size)) yield rows.map(differenceOf);
  }
  return joining(comparison, async (db) => {
    await db.execute(sql`create table ${found} as ${differencesSql(comparison, 'values')}`);
    const tally = await db.row<Tally>(tallySql(found));
    await requireUnique(db, comparison, tally);
    await db.execute(sql`declare records no scroll cursor for ${inOrderSql(found)}`);
    await consume(batches(db), tally);
    await db.execute(sql`close records; drop table ${found}`);
  });
}

function pass(comparison: Comparison, start: number): Promise<Pass> {
  requireKey(comparison);
  const statement = sql`
    with found as materialized (${differencesSql(comparison, 'changes')})
    select *, (select coalesce(json_object_agg(id, count), '{}') from (
        select id, count(*) from (select unnest(detail) as id from found) changes group by id) each) as changes,
      (select json_agg(array(select json_build_array(before_place, case when kind <> 1 then place end)
          from (select * from found where kind = wanted order by place offset ${start} limit ${STRETCH}) stretch) order by wanted)
        from generate_series(0, 2) wanted) as places
    from (${tallySql(sql`found`)}) tally`;
  return remembered(comparison, statement, () =>
    joining(comparison, async (db) => {
      const found = await db.row<Pass>(statement);
      await requireUnique(db, comparison, found);
      return found;
    }),
  );
}

function inOrderSql(found: Sql): Sql {
  return sql`select kind, detail from ${found} found where kind is not null order by kind, place`;
}

function differenceOf([kind, detail]: TextRow): Difference {
  const [changedIds, before, after] = JSON.parse(detail ?? '') as [number[], TextRow | null, TextRow | null];
  return { kind: KINDS[Number(kind)] as Kind, before, after, changedIds };
}
