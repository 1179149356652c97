import { Injectable } from '@nestjs/common';
import { FILE_STATE, LEDGER, type FileState } from '../../engine/collecting/ledger-state.js';
import { idArray } from '../../engine/storage/segment.js';
import { ManagedFilesService, type Receive } from '../../managed-files/managed-files.service.js';
import { ModelService } from '../../model/model.service.js';
import { keepWithCollector } from '../../permissions/managed.js';
import { audit } from '../../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../../platform/context.js';
import { requirePermission, type Permission } from '../../platform/permissions.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import type { CollectorDefinition } from '../collector.type.js';
import { ENTRY_COLUMNS, type Entry } from '../file/ledger.js';
import { collectorWithId } from '../find.js';

export const STATE_LABELS: Readonly<Record<FileState, string>> = {
  read: 'Read',
  held: 'Held',
  failed: 'Failed',
  duplicate: 'Duplicate',
  again: 'To be read again',
  replace: 'To be replaced',
  reject: 'Rejected',
  readAgain: 'Read again',
  replaced: 'Replaced',
};

/** A decision can be made, or changed, in these states. */
export const OPEN_STATES: readonly FileState[] = ['held', 'failed', 'duplicate', 'again', 'replace', 'reject'];

const DEEDS = { again: 'to be read again', replace: 'to be replaced', reject: 'rejected' } as const;

export interface LedgerSearch {
  readonly state?: FileState;
  /** Part of a name, or the start of a hash. */
  readonly text?: string;
  readonly beforeId?: number;
  readonly limit?: number;
}

export interface ListedEntry extends Entry {
  readonly tableName: string;
}

/** A File Collector's ledger, and the decisions about the files that it holds. */
@Injectable()
export class LedgerService {
  constructor(
    private readonly model: ModelService,
    private readonly managed: ManagedFilesService,
  ) {}

  /** Newest first. */
  async entries(
    context: Context,
    id: number,
    { state, text, beforeId, limit }: LedgerSearch = {},
  ): Promise<ListedEntry[]> {
    await this.collector(context, id);
    const conditions = [
      sql`f.collector_id = ${id}`,
      ...(state ? [sql`${FILE_STATE} = ${state}`] : []),
      ...(text
        ? [sql`(strpos(lower(f.path || '/' || f.entry), lower(${text})) > 0 or starts_with(f.hash, lower(${text})))`]
        : []),
      ...(beforeId ? [sql`f.id < ${beforeId}`] : []),
    ];
    return context.db.rows(sql`
      select ${ENTRY_COLUMNS}, (select name from millrace."table" where id = f.table_id) as "tableName" from ${LEDGER}
      where ${join(conditions, sql` and `)} order by f.id desc limit ${limit ?? null}`);
  }

  async countHeld(context: Context, id: number): Promise<number> {
    await this.collector(context, id);
    const { held } = await context.db.row<{ held: number }>(sql`
      select count(*)::integer as held from ${LEDGER} where f.collector_id = ${id} and ${FILE_STATE} = 'held'`);
    return held;
  }

  /** For these entries, or for all that are held. It gives their number. */
  decide(
    context: Context,
    id: number,
    entryIds: readonly number[] | 'held',
    decision: 'again' | 'reject',
  ): Promise<number> {
    return inTransaction(context, (inner) => this.note(inner, id, entryIds, decision, null));
  }

  /** The next run reads the received file in the entry's stead. */
  async replace(context: Context, id: number, entryId: number, receive: Receive): Promise<void> {
    await this.collector(context, id, 'change');
    await this.managed.receive(context, null, receive, async (inner, file) => {
      await keepWithCollector(inner.db, id, sql`id = ${file.id}`);
      await this.note(inner, id, [entryId], 'replace', file.id);
    });
  }

  private async note(
    context: Context,
    id: number,
    entryIds: readonly number[] | 'held',
    decision: keyof typeof DEEDS,
    replacementId: number | null,
  ): Promise<number> {
    const { name, kind } = await this.collector(context, id, 'change');
    const chosen: Sql =
      entryIds === 'held'
        ? sql`${FILE_STATE} = 'held'`
        : sql`f.id = any (${idArray(entryIds)}) and ${FILE_STATE} in (${join(OPEN_STATES)})`;
    const decided = await context.db.rows<Pick<Entry, 'id' | 'path'>>(sql`
      update millrace.collected_file own set decision = ${decision}, decided_for = r.rollback_id, replacement_id = ${replacementId}
      from ${LEDGER} where own.id = f.id and f.collector_id = ${id} and ${chosen} returning own.id, own.path`);
    const done = new Set(decided.map((each) => each.id));
    const refused = entryIds === 'held' ? undefined : entryIds.find((each) => !done.has(each));
    if (refused !== undefined)
      throw new UserError(
        `Entry ${refused} of the ledger of ${name} is not a held, failed or duplicate file. To read a file again, roll back its recordset first.`,
      );
    const [first] = decided;
    if (!first)
      throw new UserError(entryIds === 'held' ? `The ledger of ${name} holds no file.` : 'Choose some files first.');
    const summary = `Marked ${decided.length === 1 ? first.path : counted(decided.length, 'file')} as ${DEEDS[decision]}.`;
    await audit(context, { kind: 'rollback', objectType: kind, objectId: id, objectName: name, summary });
    return decided.length;
  }

  private async collector(context: Context, id: number, permission: Permission = 'view'): Promise<CollectorDefinition> {
    requirePrivilege(context, 'design');
    const collector = collectorWithId(await this.model.current(context), id);
    requirePermission(context, permission, collector);
    if (collector.collects !== 'file')
      throw new NotFoundError(`${collector.name} reads no files, so it has no ledger.`);
    return collector;
  }
}
