import type { TextRow } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import { fetchBatches } from '../reading/stream.js';
import { recordsAtSql, recordsSql } from '../storage/records.js';
import type { Comparison } from './comparison.js';
import { mergeSorted } from './merge-sorted.js';
import { remembered } from './remembered.js';
import { inShares, type Share } from './shares.js';
import { differencesSql, KINDS, type Kind } from './statement.js';
import { joinUniquely, requireKey, sumOf, tallySql, type Tally } from './unique-key.js';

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

/** By kind. */
type Stretch = readonly (readonly Places[])[];

type Passed = Tally & Pick<Counts, 'changes'> & { readonly places: Stretch };

/** Refuses a key that is not unique, as does all that reads differences. */
export async function countDifferences(comparison: Comparison): Promise<Counts> {
  return (await pass(comparison, 0)).counts;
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
export async function streamDifferences(
  comparison: Comparison,
  consume: (batches: AsyncIterable<Difference[]>) => Promise<void>,
): Promise<void> {
  requireKey(comparison);
  const found = sql`pg_temp.differences`;
  async function* batches(shares: readonly Share[]): AsyncGenerator<Difference[]> {
    const size = Math.ceil(CELLS_PER_BATCH / (2 * comparison.attributes.length));
    const sources = shares.map(({ db }) => fetchBatches(db, size));
    const order = (a: TextRow, b: TextRow): number => Number(a[0]) - Number(b[0]) || Number(a[1]) - Number(b[1]);
    for await (const rows of mergeSorted(sources, order)) yield rows.map(differenceOf);
  }
  await inShares(comparison, async (shares) => {
    const tallies = await joinUniquely(comparison, shares, async ({ db, records }) => {
      await db.execute(sql`create table ${found} as ${differencesSql(comparison, 'values', records)};
        declare records no scroll cursor for ${inOrderSql(found)}`);
      return db.row<Tally>(tallySql(found));
    });
    await consume(batches(shares));
    for (const { db } of shares) await db.execute(sql`close records; drop table ${found}`);
    return tallies;
  });
}

function pass(comparison: Comparison, start: number): Promise<{ counts: Counts; places: Stretch }> {
  requireKey(comparison);
  const statement = (records: Share['records']): Sql => sql`
    with found as materialized (${differencesSql(comparison, 'changes', records)})
    select *, (select coalesce(json_object_agg(id, count), '{}') from (
        select id, count(*) from (select unnest(detail) as id from found) changes group by id) each) as changes,
      (select json_agg(array(select json_build_array(before_place, case when kind <> 1 then place end)
          from (select * from found where kind = wanted order by place offset ${start} limit ${STRETCH}) stretch) order by wanted)
        from generate_series(0, 2) wanted) as places
    from (${tallySql(sql`found`)}) tally`;
  const whole = statement((side, attributes) => recordsSql(comparison[side].pinned, attributes));
  const work = (shares: readonly Share[]): Promise<Passed[]> =>
    joinUniquely(comparison, shares, ({ db, records }) => db.row<Passed>(statement(records)));
  return remembered(comparison, whole, async () => {
    // A share cannot tell where a later stretch begins.
    const parts = await inShares(comparison, work, start > 0 ? 1 : undefined);
    return { counts: countsOf(comparison, parts), places: KINDS.map((_, kind) => placesOf(parts, kind)) };
  });
}

function countsOf({ before }: Comparison, parts: readonly Passed[]): Counts {
  const [added = 0, removed = 0, changed = 0] = KINDS.map((kind) => sumOf(parts, kind));
  const changes: Record<string, number> = {};
  for (const [id, count] of parts.flatMap((part) => Object.entries(part.changes)))
    changes[id] = (changes[id] ?? 0) + count;
  return { added, removed, changed, unchanged: before.pinned.records - removed - changed, changes };
}

function placesOf(parts: readonly Passed[], kind: number): Places[] {
  const place = ([before, after]: Places): number => after ?? before ?? 0;
  return parts
    .flatMap(({ places }) => places[kind] ?? [])
    .sort((a, b) => place(a) - place(b))
    .slice(0, STRETCH);
}

function inOrderSql(found: Sql): Sql {
  return sql`select kind, place, detail from ${found} found order by kind, place`;
}

function differenceOf([kind, , detail]: TextRow): Difference {
  const [changedIds, before, after] = JSON.parse(detail ?? '') as [number[], TextRow | null, TextRow | null];
  return { kind: KINDS[Number(kind)] as Kind, before, after, changedIds };
}
