import type { Readable } from 'node:stream';
import { Inject, Injectable } from '@nestjs/common';
import { Activity } from '../engine/activity/activity.entity.js';
import { createActivity, perform, queueActivity, type Asked } from '../engine/activity/perform.js';
import type { Tracker, Watcher } from '../engine/activity/tracker.js';
import { withPublished } from '../engine/publishing/with-published.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { dataFiles } from '../platform/files/data-files.js';
import { nameKey } from '../platform/names.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { sql } from '../platform/sql.js';
import { NotFoundError } from '../platform/user-error.js';
import { destination } from './destination.js';
import { FileLoad } from './file-load.js';
import { importFilesOf } from './import-files.js';
import type { Imported, ImportRequest } from './import-request.js';

export type { ImportRequest };

export interface KeptFile {
  readonly fileName: string;
  readonly size?: number;
  readonly content: Readable;
}

@Injectable()
export class ImportsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly model: ModelService,
  ) {}

  /** Leaves the import to a worker. What is wrong with the request itself is refused at once. */
  async queue(context: Context, request: ImportRequest): Promise<Activity> {
    return queueActivity(context, await this.ask(context, request));
  }

  /** Imports in this process. */
  async import(context: Context, request: ImportRequest, watcher?: Watcher): Promise<Imported> {
    return this.importAs(context, await createActivity(context, await this.ask(context, request)), watcher);
  }

  /** Does a queued import. */
  async perform(context: Context, activity: Activity, watcher?: Watcher): Promise<void> {
    await this.importAs(context, activity, watcher);
  }

  /** The file that a recordset was imported from, or its rejected rows. */
  async keptFile(
    context: Context,
    { tableId, recordsetId }: Pick<Imported, 'tableId' | 'recordsetId'>,
    which: 'original' | 'rejected',
  ): Promise<KeptFile> {
    requirePrivilege(context, 'view');
    const table = await this.model.table(context, tableId);
    const [files] = await importFilesOf(context.db, [recordsetId]);
    const key = which === 'original' ? files?.originalKey : files?.rejectedKey;
    if (!key || files?.tableId !== table.id) throw new NotFoundError('That recordset has no such file.');
    const content = await dataFiles(this.settings).get(key);
    if (which === 'original') return { fileName: files.fileName, size: files.originalSize, content };
    return { fileName: `${files.fileName.replace(/\.[^.]*$/, '')} (rejected).csv`, content };
  }

  /** One transaction holds the new table, its records and the audit entry, so a failure leaves none of them. */
  private importAs(context: Context, activity: Activity, watcher?: Watcher): Promise<Imported> {
    const request = activity.request as ImportRequest;
    const choose = (model: Definitions): TableDefinition[] => [destination(context, model, request) ?? []].flat();
    const work = async (tracker: Tracker): Promise<Imported> => {
      const load = new FileLoad(this.model, this.settings, tracker, request);
      const { summary, file, ...imported } = await this.inTurn(context, tracker, request, () =>
        withPublished(context.db, this.model.source, choose, (model, _tables, db) =>
          load.run({ ...context, db }, model),
        ),
      ).catch(async (error: unknown) => {
        await load.abandon(error);
        throw error;
      });
      await context.db.manager.update(Activity, activity.id, { tableId: imported.tableId });
      await tracker.noteFiles('read', [file]);
      await tracker.log('info', summary);
      return imported;
    };
    return perform(context.db, activity.id, work, watcher);
  }

  /** Of several files for a table that has no attributes yet, the first gives it them and the others wait. */
  private async inTurn<T>(
    context: Context,
    tracker: Tracker,
    request: ImportRequest,
    work: () => Promise<T>,
  ): Promise<T> {
    if (destination(context, await this.model.source(context.db), request)?.attributes.length) return work();
    return context.db.transaction(async (turn) => {
      await tracker.attach(turn);
      await turn.execute(
        sql`select pg_advisory_xact_lock(${LOCK_SPACE.firstImport}, hashtext(${nameKey(request.tableName.trim())}))`,
      );
      return work();
    });
  }

  private async ask(context: Context, request: ImportRequest): Promise<Asked> {
    const table = destination(context, await this.model.current(context), request);
    return {
      kind: 'import',
      title: `${request.fileName} into ${table?.name ?? request.tableName.trim()}`,
      tableId: table?.id ?? null,
      request,
    };
  }
}
