import { FILE_STATE, LEDGER, rereadersSql, type FileState } from '../../engine/collecting/ledger-state.js';
import type { Table } from '../../engine/model.js';
import { idArray } from '../../engine/storage/segment.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { Content } from './contents.js';

export interface Entry {
  readonly id: number;
  readonly tableId: number;
  readonly state: FileState;
  readonly outcome: 'read' | 'duplicate' | 'failed';
  readonly recordsetId: number | null;
  readonly path: string;
  readonly managedId: number | null;
  readonly stamp: string;
  readonly entry: string;
  readonly entries: number;
  readonly hash: string;
  readonly size: number;
  readonly records: number;
  /** It was read although the same content had been: it has no records, or someone asked. */
  readonly isRepeat: boolean;
  readonly problem: string | null;
  readonly movedTo: string | null;
  readonly replacementId: number | null;
  readonly notedAt: Date;
}

export const ENTRY_COLUMNS = sql`f.id, f.table_id as "tableId", ${FILE_STATE} as state, f.outcome,
  f.recordset_id as "recordsetId", f.path, f.managed_id as "managedId", f.stamp, f.entry, f.entries, f.hash, f.size::float8,
  f.records::float8, f.is_repeat as "isRepeat", f.problem, f.moved_to as "movedTo",
  f.replacement_id as "replacementId", f.noted_at as "notedAt"`;

export interface Noted {
  readonly content: Pick<Content, 'file' | 'entry' | 'entries' | 'hash' | 'size'>;
  readonly records?: number;
  readonly isRepeat?: boolean;
  /** Its lines' places among all that the collector gave the recordset, from the first to before the last. */
  readonly places?: readonly [number, number];
  readonly problem?: string;
  /** The entries that it is read again for, or replaces. */
  readonly follows?: readonly Entry[];
}

/** What one table has had from one collector. Each table that reads a collector gets each file once. */
export class Ledger {
  constructor(
    private readonly collectorId: number,
    private readonly table: Pick<Table, 'id' | 'name'>,
  ) {}

  /** Those of every table that reads the collector. */
  allAt(db: Database, paths: readonly string[]): Promise<Entry[]> {
    return this.among(db, sql`path`, paths);
  }

  async at(db: Database, paths: readonly string[]): Promise<Entry[]> {
    return this.own(await this.allAt(db, paths));
  }

  async withHashes(db: Database, hashes: readonly string[]): Promise<Entry[]> {
    return this.own(await this.among(db, sql`hash`, hashes));
  }

  /** Those that someone has asked to have read again or replaced, and those of a recordset that is being rebuilt. */
  async due(db: Database, replacesId: number | null): Promise<Entry[]> {
    const found = await this.where(
      db,
      sql`(f.decision in ('again', 'replace') and f.followed_by is null or f.recordset_id = ${replacesId})`,
    );
    return this.own(found).filter(
      ({ state, recordsetId }) =>
        state === 'again' || state === 'replace' || (replacesId !== null && recordsetId === replacesId),
    );
  }

  async countHeld(db: Database): Promise<number> {
    const { held } = await db.row<{ held: number }>(sql`select count(*)::integer as held from ${LEDGER}
      where r.table_id = ${this.table.id} and r.status = 'rolledBack' and f.collector_id = ${this.collectorId} and ${FILE_STATE} = 'held'`);
    return held;
  }

  /** In the transaction that completes the recordset. It holds the table's lock, which a restore takes too. */
  async noteRead(db: Database, recordsetId: number, read: readonly Noted[]): Promise<void> {
    const ids = await this.add(db, 'read', read, recordsetId);
    const pairs = read.flatMap(({ follows = [] }, at) => follows.map(({ id }) => sql`(${id}, ${ids[at] ?? null})`));
    const followedIds = idArray(read.flatMap(({ follows = [] }) => follows.map(({ id }) => id)));
    if (pairs.length > 0) {
      await db.execute(sql`update millrace.collected_file f set followed_by = later
        from (values ${join(pairs)}) pairs (id, later) where f.id = pairs.id`);
    }
    const [other] = await db.rows<{ id: number }>(sql`${rereadersSql([recordsetId])}
      union all select r.id from ${LEDGER} where f.id = any (${followedIds}) and r.status = 'complete' limit 1`);
    if (other)
      throw new UserError(
        `Recordset ${other.id} of ${this.table.name} has come to hold one of the same files meanwhile. Run it again.`,
      );
    await this.forgetFailures(db, read);
  }

  async noteDuplicates(db: Database, duplicates: readonly Noted[]): Promise<void> {
    await this.add(db, 'duplicate', duplicates);
  }

  /** It takes the place of the file's earlier failure, and of a wish to have that read again. */
  async noteFailure(db: Database, failure: Noted): Promise<void> {
    const { file } = failure.content;
    await db.transaction(async (transaction) => {
      await this.forgetFailures(transaction, [failure]);
      await transaction.execute(sql`update millrace.collected_file set decision = null, replacement_id = null
        where collector_id = ${this.collectorId} and decision = 'replace' and replacement_id = ${file.managed?.id ?? null}`);
      await this.add(transaction, 'failed', [failure]);
    });
  }

  /** For files that were touched, but have the content that the entries know. */
  async restamp(db: Database, stamps: readonly (readonly [id: number, stamp: string])[]): Promise<void> {
    if (stamps.length === 0) return;
    await db.execute(sql`update millrace.collected_file f set stamp = given.stamp
      from (values ${join(stamps.map((pair) => sql`(${join(pair)})`))}) given (id, stamp) where f.id = given.id`);
  }

  /** Comes before the files are moved, so that after a crash each is at one of two known places. */
  async noteMoves(db: Database, moves: readonly (readonly [id: number, movedTo: string])[]): Promise<void> {
    if (moves.length === 0) return;
    await db.execute(sql`update millrace.collected_file f set moved_to = given.path
      from (values ${join(moves.map((pair) => sql`(${join(pair)})`))}) given (id, path) where f.id = given.id`);
  }

  private async forgetFailures(db: Database, noted: readonly Noted[]): Promise<void> {
    const places = new Set(
      noted.map(({ content: { file } }) => `${file.managed?.id ?? null} ${file.path} ${file.movedTo ?? null}`),
    );
    const failed = this.own(await this.where(db, sql`f.outcome = 'failed' and f.followed_by is null`));
    const gone = failed.filter(
      (each) =>
        ['failed', 'again'].includes(each.state) && places.has(`${each.managedId} ${each.path} ${each.movedTo}`),
    );
    if (gone.length > 0)
      await db.execute(sql`delete from millrace.collected_file where id = any (${idArray(gone.map(({ id }) => id))})`);
  }

  /** Gives the new entries' ids, in order. */
  private async add(
    db: Database,
    outcome: Entry['outcome'],
    noted: readonly Noted[],
    recordsetId: number | null = null,
  ): Promise<number[]> {
    if (noted.length === 0) return [];
    const rows = noted.map(
      ({ content: { file, entry, entries, hash, size }, records = 0, isRepeat = false, places, problem }) => {
        const where = [file.path, file.managed?.id ?? null, file.stamp, file.movedTo ?? null];
        const what = [
          entry,
          entries,
          hash,
          size,
          records,
          isRepeat,
          places ? `[${places.join()})` : null,
          problem ?? null,
        ];
        return sql`(${join([this.collectorId, this.table.id, outcome, recordsetId, ...where, ...what])})`;
      },
    );
    const added = await db.rows<{ id: number }>(sql`
      insert into millrace.collected_file (collector_id, table_id, outcome, recordset_id, path, managed_id, stamp, moved_to,
        entry, entries, hash, size, records, is_repeat, places, problem)
      values ${join(rows)} returning id`);
    return added.map(({ id }) => id);
  }

  private own(entries: readonly Entry[]): Entry[] {
    return entries.filter(({ tableId }) => tableId === this.table.id);
  }

  private async among(db: Database, column: Sql, values: readonly string[]): Promise<Entry[]> {
    return values.length === 0
      ? []
      : this.where(db, sql`f.${column} = any (array[${join([...new Set(values)])}]::text[])`);
  }

  private where(db: Database, condition: Sql): Promise<Entry[]> {
    return db.rows(
      sql`select ${ENTRY_COLUMNS} from ${LEDGER} where f.collector_id = ${this.collectorId} and ${condition} order by f.id`,
    );
  }
}

export function groupedBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** One version of one file. */
export function versionOf({ path, stamp }: Pick<Entry, 'path' | 'stamp'>): string {
  return `${stamp} ${path}`;
}

/** Whether the entries of one version of a file account for all that is in it. */
export function coverFile(entries: readonly Entry[] = []): boolean {
  return (
    entries.some(({ entry }) => entry === '') ||
    new Set(entries.map(({ entry }) => entry)).size >= (entries.at(-1)?.entries ?? 1)
  );
}
