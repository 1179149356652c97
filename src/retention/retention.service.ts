import { Inject, Injectable } from '@nestjs/common';
import type { Table } from '../engine/model.js';
import { expireTempTables } from '../engine/publishing/expire.js';
import { describePruning, prune } from '../engine/retention/prune.js';
import { deleteOldLogs, purge, tablesToPurge } from '../engine/retention/purge.js';
import { dropDiscarded } from '../engine/storage/discard.js';
import { removeUnreferencedUploads } from '../files/stored-files.js';
import { removeUnreferencedFiles } from '../import/tidy-files.js';
import { ManagedFilesService } from '../managed-files/managed-files.service.js';
import { tablesByName, tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { unlessBackingUp } from '../platform/database/backup-lock.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { counted } from '../platform/wording.js';

/** What a task did, in sentences, and why it left some tables for its next time. */
export interface TaskReport {
  readonly done: readonly string[];
  readonly skipped: readonly string[];
}

/** The two tasks that delete data. Each table is a transaction of its own, so `context.db` is the pool. */
@Injectable()
export class RetentionService {
  constructor(
    private readonly model: ModelService,
    private readonly managed: ManagedFilesService,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Applies retention to these tables, or to all. */
  async tableDataDelete(context: Context, tableIds?: readonly number[]): Promise<TaskReport> {
    requirePrivilege(context, 'design');
    const model = await this.model.current(context);
    const tables =
      tableIds?.map((id) => tableWithId(model, id)) ?? tablesByName(model).filter(({ retainAll }) => !retainAll);
    return eachTable(tables, async (table) => {
      if (table.retainAll) return `${table.name} has Retain All Data ticked, so nothing was deleted.`;
      const pruning = await prune(context, model, table);
      const deleted =
        pruning.losses.length > 0
          ? `Deleted ${describePruning(table, pruning)}.`
          : `${table.name} has nothing to delete.`;
      return [deleted, ...pruning.spared].join(' ');
    });
  }

  /** Removes what has outlived the System Configuration's limits. */
  async system(context: Context): Promise<TaskReport> {
    requirePrivilege(context, 'administer');
    const model = await this.model.current(context);
    const logs = await deleteOldLogs(context, model);
    const { done, skipped } = await eachTable(await tablesToPurge(context.db, model), async (table) => {
      const { recordsets, records } = await purge(context, model, table);
      return `Purged ${counted(recordsets, 'recordset')} of ${table.name}, with ${counted(records, 'record')}.`;
    });
    const expired = await expireTempTables(context);
    await dropDiscarded(context.db);
    const files = await unlessBackingUp(
      context.db,
      async () =>
        (await removeUnreferencedFiles(context.db, this.settings)) +
        (await removeUnreferencedUploads(context.db, this.settings)) +
        (await this.managed.removeUnreferenced(context.db)),
    );
    return {
      done: [
        ...done,
        ...expired.done,
        `Deleted ${counted(logs, 'old log')} and ${counted(files ?? 0, 'unreferenced file')}.`,
        ...(files === null ? ['A backup is being made, so files are left for the next time.'] : []),
      ],
      skipped: [...skipped, ...expired.skipped],
    };
  }
}

async function eachTable(tables: readonly Table[], work: (table: Table) => Promise<string>): Promise<TaskReport> {
  const report = { done: [] as string[], skipped: [] as string[] };
  for (const table of tables) {
    try {
      report.done.push(await work(table));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      report.skipped.push([error.message, ...error.details].join(' '));
    }
  }
  return report;
}
