import { Inject, Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { Activity } from '../engine/activity/activity.entity.js';
import { readableAttributes } from '../engine/model.js';
import type { Reading } from '../formats/ambiguous-file-error.js';
import { tablesByName, type Definitions, type TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import type { FileStore } from '../platform/files/file-store.js';
import { dataFiles } from '../platform/files/data-files.js';
import { findNamed, nameKey } from '../platform/names.js';
import { may } from '../platform/permissions.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { sql } from '../platform/sql.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { takesFiles } from './destination.js';
import { stemOf, tableOfSeries } from './file-series.js';
import type { ImportChoices, ImportRequest } from './import-request.js';
import { ImportsService } from './imports.service.js';
import { keptChoices } from './kept-choices.js';
import { awaitsRange } from './new-table.js';
import { withOption } from './option-values.js';
import type { Received } from '../platform/files/receive-file.js';
import { deleteUpload, insertUpload, saveUpload, uploadsWhere, type Upload } from './upload-rows.js';

const NOT_KEPT = 'The question has been answered, or the file is no longer kept. Import the file again.';

/** Files that were uploaded through the portal. Each is its uploader's alone until it has been imported. */
@Injectable()
export class UploadsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly model: ModelService,
    private readonly imports: ImportsService,
    private readonly db: Database,
  ) {}

  /** Keeps the file that `receive` stores, and proposes the given table for it, or one of its name or series, or a new one. */
  async upload(
    context: Context,
    tableId: number | undefined,
    receive: (store: FileStore, mostBytes: number) => Promise<Received>,
  ): Promise<Upload> {
    requirePrivilege(context, 'edit');
    const model = await this.model.current(context);
    const store = dataFiles(this.settings);
    const { fileName, file } = await receive(store, mostUploadBytes(model));
    try {
      const stem = stemOf(fileName);
      const tables = offeredTables(context, model);
      const table =
        tables.find(({ id }) => id === tableId) ??
        findNamed(tables, stem) ??
        (await tableOfSeries(context.db, tables, fileName));
      const choices = { tableName: stem, append: false, options: {}, ...(await this.proposed(context, table)) };
      return await insertUpload(context, { fileName, file, choices });
    } catch (error) {
      await store.remove(file.key);
      throw error;
    }
  }

  /** The choices with which a file starts, once its table is known. */
  async proposed(context: Context, table?: TableDefinition): Promise<Pick<ImportChoices, 'chosenId' | 'key'>> {
    if (!table) return { chosenId: null, key: [] };
    const { keyIds = [] } = (await keptChoices(context.db, table)) ?? {};
    const key = readableAttributes(table).filter(({ id }) => keyIds.includes(id));
    return { chosenId: table.id, key: key.map(({ name }) => name) };
  }

  own({ db, actor }: Context): Promise<Upload[]> {
    return uploadsWhere(db, sql`actor_id = ${actor.id}`);
  }

  async find({ db, actor }: Context, id: number): Promise<Upload> {
    const [upload] = await uploadsWhere(db, sql`id = ${id} and actor_id = ${actor.id}`);
    if (!upload) throw new NotFoundError('That file has been imported, or is no longer kept.');
    return upload;
  }

  /** Keeps the choices, unless the file is being imported. */
  choose(outer: Context, id: number, choices: ImportChoices): Promise<Upload> {
    return inTransaction(outer, async (context) => {
      const upload = await this.find(context, id);
      if (await isUnderWay(context, upload)) return upload;
      const chosen = { ...upload, choices, activityId: null };
      await saveUpload(context.db, chosen);
      return chosen;
    });
  }

  /** Queues the import, unless it is under way. Gives its activity's id. */
  start(outer: Context, id: number): Promise<number> {
    return inTransaction(outer, async (context) => {
      const upload = await this.find(context, id);
      if (upload.activityId !== null && (await isUnderWay(context, upload))) return upload.activityId;
      return (await this.queue(context, upload)).id;
    });
  }

  async remove(outer: Context, id: number): Promise<void> {
    const { file } = await inTransaction(outer, async (context) => {
      const upload = await this.find(context, id);
      if (await isUnderWay(context, upload)) throw new UserError('The file is being imported. Cancel that first.');
      await deleteUpload(context.db, id);
      return upload;
    });
    await dataFiles(this.settings).remove(file.key);
  }

  /** The answers that an import still waits for. A file named on the command line is not the portal's to read again. */
  async openReadings({ id, failure }: Activity): Promise<readonly Reading[]> {
    if (!failure?.question) return [];
    const [upload] = await uploadsWhere(this.db, sql`activity_id = ${id}`);
    return upload ? failure.question.readings : [];
  }

  /** Imports the same file again, read in the chosen way. */
  answer(outer: Context, { id, failure }: Activity, value: string): Promise<Activity> {
    return inTransaction(outer, async (context) => {
      const [upload] = await uploadsWhere(context.db, sql`activity_id = ${id}`);
      if (!upload || !failure?.question) throw new UserError(NOT_KEPT);
      if (!failure.question.readings.some((reading) => reading.value === value))
        throw new UserError('Choose one of the readings that are offered.');
      const options = withOption(upload.choices.options, failure.question.option, value);
      return this.queue(context, { ...upload, choices: { ...upload.choices, options } });
    });
  }

  /** The choices under the table's present name. A file for a new table must never replace a namesake's records. */
  async resolve(context: Context, choices: ImportChoices): Promise<ImportChoices> {
    const model = await this.model.current(context);
    if (choices.chosenId) {
      const table = await this.model.table(context, choices.chosenId);
      if (!takesFiles(table)) throw new UserError(`${table.name} is computed, so a file cannot be imported into it.`);
      const append = (await awaitsRange(context, table)) ? choices.append : table.defaultDataRange === 'all';
      return { ...choices, tableName: table.name, append };
    }
    if (!context.actor.privileges.includes('design')) throw new UserError('Choose a table for the file.');
    const name = choices.tableName.trim();
    const existing = findNamed(tablesByName(model), name);
    if (existing)
      throw new UserError(`There is already a table ${existing.name}. Give another name, or import into that table.`);
    const coming = await context.db.manager.findBy(Activity, {
      kind: 'import',
      finishedAt: IsNull(),
      tableId: IsNull(),
    });
    if (coming.some(({ request }) => nameKey((request as ImportRequest).tableName.trim()) === nameKey(name)))
      throw new UserError(`Another import is making a table ${name}. Give another name, or wait for it.`);
    return { ...choices, chosenId: null, key: [] };
  }

  private async queue(context: Context, upload: Upload): Promise<Activity> {
    const { id, file, fileName } = upload;
    const choices = await this.resolve(context, upload.choices);
    const activity = await this.imports.queue(context, { ...choices, fileName, upload: { id, file } });
    await saveUpload(context.db, { ...upload, activityId: activity.id });
    return activity;
  }
}

export function mostUploadBytes({ system }: Definitions): number {
  return system.maxUploadMegabytes * 1024 ** 2;
}

export function offeredTables({ actor }: Context, model: Definitions): TableDefinition[] {
  const designs = actor.privileges.includes('design');
  return tablesByName(model).filter(
    (table) => takesFiles(table) && may(actor, 'change', table) && (designs || table.attributes.length > 0),
  );
}

async function isUnderWay({ db }: Context, { activityId }: Upload): Promise<boolean> {
  return activityId !== null && db.manager.existsBy(Activity, { id: activityId, finishedAt: IsNull() });
}
