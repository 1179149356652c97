import type { Database } from '../../../platform/database/database.js';
import { join, sql, type Sql } from '../../../platform/sql.js';
import type { Pipe } from '../../model.js';
import type { PipeCount } from '../../recordsets/recordset.entity.js';
import type { Routines } from './routines.js';

const UNMATCHED_KEPT = 200;
/** PostgreSQL fills a sequence's cache by counting through it, so a huge one costs seconds. */
const COUNTS_CACHED = 10_000;

/** How many rows pass a point of the statement: a number, as many as come out of it, or null if only counting tells. */
export type Passing = number | 'output' | null;

interface Tally {
  readonly counters: Map<'none' | 'one' | 'several', Sql>;
  /** The rows whose single matches are not counted, but worked out. */
  readonly total: Passing;
}

/**
 * Counts how many keys matched none, one or several of a pipe's records, as the statement runs. A counter is a
 * sequence, since that also counts the rows that are dropped afterwards, and those inside a function.
 */
export class Tallies {
  private readonly tallies: { readonly pipe: Pipe; readonly tally: Tally }[] = [];

  constructor(
    private readonly routines: Routines,
    private readonly isOn: boolean,
    /** Whether each of a Merge's keys gives exactly one record. */
    private readonly keepsEveryKey: boolean,
  ) {}

  ofMerge(pipe: Pipe, count: Sql): Sql[] {
    return this.isOn ? [this.count(pipe, count, this.keepsEveryKey ? 'output' : null, null)] : [];
  }

  /** With a `source`, the first few records that found nothing are noted. */
  ofLookup(pipe: Pipe, count: Sql, total: Passing, source: Sql | null): Sql[] {
    return this.isOn ? [this.count(pipe, count, total, source)] : [];
  }

  /** Call it straight after the statement, which gave so many `records`. */
  async read(db: Database, records: number): Promise<Map<number, Pick<PipeCount, 'matches' | 'unmatched'>>> {
    const counts = new Map<number, Required<Pick<PipeCount, 'matches' | 'unmatched'>>>();
    if (this.tallies.length === 0) return counts;
    const values = this.tallies.flatMap(({ pipe, tally: { counters } }) => [
      sql`current_setting(${noteOf(pipe)}, true)`,
      ...(['none', 'one', 'several'] as const).map((kind) =>
        counters.has(kind) ? sql`currval(${counters.get(kind) ?? null})` : sql`0`,
      ),
    ]);
    const [row = []] = await db.textRows(sql`select ${join(values)}`);
    this.tallies.forEach(({ pipe, tally: { total } }, position) => {
      const [noted, ...counted] = row.slice(position * 4, position * 4 + 4);
      const [none = 0, one = 0, several = 0] = counted.map(Number);
      const single = total === null ? one : (total === 'output' ? records : total) - none - several;
      const known = counts.get(pipe.id)?.matches ?? { none: 0, one: 0, several: 0 };
      counts.set(pipe.id, {
        matches: { none: known.none + none, one: known.one + single, several: known.several + several },
        unmatched: [...new Set((noted ?? '').split(' ').filter(Boolean).map(Number))],
      });
    });
    return counts;
  }

  private count(pipe: Pipe, count: Sql, total: Passing, source: Sql | null): Sql {
    const tally: Tally = { counters: new Map(), total };
    this.tallies.push({ pipe, tally });
    const next = (kind: 'none' | 'one' | 'several'): Sql => {
      const definition = (name: Sql): Sql =>
        sql`minvalue 0 start 0 cache ${COUNTS_CACHED}; select nextval(${name.text})`;
      const counter = sql`${this.routines.temporary('sequence', definition).text}::regclass`;
      tally.counters.set(kind, counter);
      return sql`nextval(${counter})`;
    };
    const note = noteOf(pipe);
    this.routines.first(() => sql`select set_config(${note}, '', true)`);
    const noted = source && sql`length(set_config(${note}, concat(current_setting(${note}), ' ', ${source}), true))`;
    const none = noted ? sql`case when ${next('none')} <= ${UNMATCHED_KEPT} then ${noted} end` : next('none');
    return sql`case btint8cmp(${count}, 1) when 0 then ${total === null ? next('one') : null} when -1 then ${none} when 1 then ${next('several')} end`;
  }
}

/** The counts of a recordset that was written in parts. */
export function addedUp(parts: readonly (readonly PipeCount[])[]): PipeCount[] {
  return (parts[0] ?? []).map((first, at) => {
    if (!first.matches) return first;
    const each = parts.flatMap((counts) => counts[at] ?? []);
    const sum = (kind: 'none' | 'one' | 'several'): number =>
      each.reduce((total, { matches }) => total + (matches?.[kind] ?? 0), 0);
    return {
      ...first,
      matches: { none: sum('none'), one: sum('one'), several: sum('several') },
      unmatched: each.flatMap(({ unmatched }) => unmatched ?? []).slice(0, UNMATCHED_KEPT),
    };
  });
}

function noteOf({ id }: Pipe): string {
  return `millrace.unmatched${id}`;
}
