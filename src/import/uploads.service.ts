import { randomUUID } from 'node:crypto';
import { rename, rm, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { Activity } from '../engine/activity/activity.entity.js';
import { isComputed } from '../engine/model.js';
import type { Reading } from '../formats/ambiguous-file-error.js';
import { tablesByName } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { findNamed, nameKey } from '../platform/names.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { NAME } from '../property-tab/kinds/simple.js';
import { ImportsService, type ImportRequest } from './imports.service.js';
import type { Upload } from './receive-file.js';
import { uploadsFolder } from './uploads.js';

export type Destination = { readonly tableId: number } | { readonly newName: string; readonly append: boolean };

const NOT_KEPT = 'The question has been answered, or the file is no longer kept. Import the file again.';

/** Imports of files that were uploaded through the portal. */
@Injectable()
export class UploadsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly model: ModelService,
    private readonly imports: ImportsService,
  ) {}

  /** `receive` stores the file in the folder that it is given, and is called only for a destination that will do. */
  async upload(
    context: Context,
    destination: Destination,
    receive: (folder: string) => Promise<Upload>,
  ): Promise<Activity> {
    await this.resolve(context, destination);
    const upload = await receive(uploadsFolder(this.settings));
    try {
      // An upload may take long enough for the table to be renamed, or its name taken.
      return await this.imports.queue(context, {
        ...upload,
        ...(await this.resolve(context, destination)),
        options: {},
      });
    } catch (error) {
      await rm(upload.path, { force: true });
      throw error;
    }
  }

  /** The answers that an import still waits for. A file named on the command line is not the portal's to read again. */
  async openReadings({ failure, request }: Activity): Promise<readonly Reading[]> {
    if (!failure?.question) return [];
    const { path } = request as ImportRequest;
    const kept = dirname(path) === uploadsFolder(this.settings) && (await stat(path).catch(() => null));
    return kept ? failure.question.readings : [];
  }

  /** Imports the same file again, read in the chosen way. */
  async answer(context: Context, activity: Activity, value: string): Promise<Activity> {
    const readings = await this.openReadings(activity);
    const option = activity.failure?.question?.option;
    if (!option || readings.length === 0) throw new UserError(NOT_KEPT);
    if (!readings.some((reading) => reading.value === value))
      throw new UserError('Choose one of the readings that are offered.');
    const asked = activity.request as ImportRequest;
    const { tableId } = activity;
    const table = await this.resolve(
      context,
      tableId === null ? { newName: asked.tableName, append: asked.append } : { tableId },
    );
    // Only one answer can move the file, so a double click cannot import it twice.
    const path = join(dirname(asked.path), randomUUID());
    await rename(asked.path, path).catch((error: NodeJS.ErrnoException) => {
      throw error.code === 'ENOENT' ? new UserError(NOT_KEPT) : error;
    });
    try {
      await utimes(path, new Date(), new Date());
      return await this.imports.queue(context, {
        ...asked,
        ...table,
        path,
        options: { ...asked.options, [option]: value },
      });
    } catch (error) {
      await rename(path, asked.path);
      throw error;
    }
  }

  /** A file that is meant for a new table must never replace the records of one that has the same name. */
  private async resolve(
    context: Context,
    destination: Destination,
  ): Promise<Pick<ImportRequest, 'tableName' | 'chosenId' | 'append'>> {
    if ('tableId' in destination) {
      const table = await this.model.table(context, destination.tableId);
      requirePrivilege(context, table.attributes.length > 0 ? 'edit' : 'design');
      if (isComputed(table))
        throw new UserError(`${table.name} is computed from its pipes, so a file cannot be imported into it.`);
      return { tableName: table.name, chosenId: table.id, append: table.defaultDataRange === 'all' };
    }
    requirePrivilege(context, 'design');
    const name = NAME.safeParse(destination.newName);
    if (!name.success) throw new UserError(`The table's name ${name.error.issues[0]?.message}`);
    const coming = await context.db.manager.findBy(Activity, {
      kind: 'import',
      finishedAt: IsNull(),
      tableId: IsNull(),
    });
    const isComing = coming.some(({ request }) => nameKey((request as ImportRequest).tableName) === nameKey(name.data));
    const existing = findNamed(tablesByName(await this.model.current(context)), name.data);
    if (existing)
      throw new UserError(`There is already a table ${existing.name}. Give another name, or import into that table.`);
    if (isComing)
      throw new UserError(`Another import is making a table ${name.data}. Give another name, or wait for it.`);
    return { tableName: name.data, chosenId: null, append: destination.append };
  }
}
