import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import type { Model } from '../model.js';
import type { PipeRead } from '../recordsets/recordset.entity.js';
import { idArray } from '../storage/segment.js';
import { earliest, idsOf, IN_LIVE_TABLE, MEMBER, type Member } from './member.js';

type Span = Member['versions'];
type Read = Pick<PipeRead, 'tableId' | 'versions' | 'inForce' | 'parentIds' | 'loose'>;

interface Reader extends Member {
  readonly reads: readonly Read[];
}

/** All loose records are read together, so they are kept under one name. No recordset has this id. */
const LOOSE = 0;

/** The part of one table that is going. */
class Going {
  private readonly ids = new Set<number>();
  private readonly spans: Span[] = [];
  private readonly byFamily = new Map<number, Span[]>();

  add({ id, versions, families }: Member): void {
    this.ids.add(id);
    this.spans.push(versions);
    for (const family of families.map((parentId) => Math.max(parentId, LOOSE))) {
      const spans = this.byFamily.get(family) ?? [];
      spans.push(versions);
      this.byFamily.set(family, spans);
    }
  }

  wasReadBy({ versions, inForce, parentIds, loose }: Read): boolean {
    if (parentIds === null) return overlap(this.spans, versions);
    return [...parentIds, ...(loose ? [LOOSE] : [])].some(
      (family) => this.ids.has(family) || overlap(this.byFamily.get(family) ?? [], inForce),
    );
  }
}

function overlap(spans: readonly Span[], multirange: string): boolean {
  if (spans.length === 0) return false;
  const ranges = [...multirange.matchAll(/(\d+),(\d+)/g)].map(([, from, to]) => [Number(from), Number(to)] as const);
  return spans.findLastIndex(([first, end]) => ranges.some(([from, to]) => first < to && from < end)) >= 0;
}

/**
 * The recordsets that were built from these, directly or not, by what their pipes really read. Those that are still
 * being built, and those that a restore could bring back, are among them.
 */
export async function builtFrom(db: Database, model: Model, sources: readonly Member[]): Promise<Member[]> {
  if (sources.length === 0) return [];
  const going = new Map<number, Going>();
  const add = (member: Member): void => {
    const part = going.get(member.tableId) ?? new Going();
    part.add(member);
    going.set(member.tableId, part);
  };
  sources.forEach(add);
  const known = new Set(sources.map(({ id }) => id));
  // A recordset is begun after all that it reads, so one pass in order of id follows every chain.
  const readers = await db.rows<Reader>(sql`
    select ${MEMBER}, r.reads from millrace.recordset r
    where r.kind = 'run' and r.id > ${earliest(sources, 'id')} and (r.rollback_id is null or r.deleted_at is null)
      and (r.status <> 'incomplete' or exists (select from millrace.activity where id = r.activity_id and finished_at is null))
      and ${IN_LIVE_TABLE}
    order by r.id`);
  const keptSince = await firstKeptChanges(db, model, sources);
  const built: Member[] = [];
  for (const { reads, ...reader } of readers) {
    const carried = reader.completion > (keptSince.get(reader.tableId) ?? Infinity);
    if (known.has(reader.id) || !(carried || reads.some((read) => going.get(read.tableId)?.wasReadBy(read)))) continue;
    built.push(reader);
    add(reader);
  }
  return built.reverse();
}

/** By table, the completion of the first that changed a Kept value: each later picture has carried that. */
async function firstKeptChanges(db: Database, model: Model, sources: readonly Member[]): Promise<Map<number, number>> {
  const changes = sources.filter(
    ({ kind, tableId }) => kind === 'manual' && model.tables.get(tableId)?.defaultDataRange === 'latest',
  );
  if (changes.length === 0) return new Map();
  const firsts = await db.rows<{ tableId: number; completion: number }>(sql`
    select r.table_id as "tableId", min(completion) as completion
    from millrace.recordset r join millrace.kept_value kept on (kept.table_id, kept.recordset_id) = (r.table_id, r.id)
    where r.id = any (${idArray(idsOf(changes))}) group by r.table_id`);
  return new Map(firsts.map(({ tableId, completion }) => [tableId, completion]));
}
