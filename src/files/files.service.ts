import { Inject, Injectable } from '@nestjs/common';
import { ChangesService } from '../changes/changes.service.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import type { FileStore } from '../platform/files/file-store.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { NotFoundError } from '../platform/user-error.js';
import { fileRecords, fileTableIn, type FileRecord } from './file-records.js';
import { storeAt, storedFile, type Content, type Place } from './stored-files.js';

export interface OpenFile extends FileRecord, Place, Content {
  readonly store: FileStore;
}

/** A file is reached only through its active record, so a deletion or a rollback also ends its links. */
@Injectable()
export class FilesService {
  constructor(
    private readonly model: ModelService,
    private readonly changes: ChangesService,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async find(context: Context, tableId: number, uid: number): Promise<OpenFile | undefined> {
    if (!(await this.model.current(context)).tables.get(tableId)?.holdsFiles) return undefined;
    const [record] = await fileRecords(context, tableId, { uid }, 1);
    const stored = record && (await storedFile(context.db, tableId, uid));
    return stored && { ...record, ...stored, store: storeAt(this.settings, stored.root) };
  }

  async open(context: Context, tableId: number, uid: number): Promise<OpenFile> {
    const file = await this.find(context, tableId, uid);
    if (file) return file;
    const { name } = fileTableIn(await this.model.current(context), tableId);
    throw new NotFoundError(`${name} has no file with the UID ${uid}. It may have been deleted or rolled back.`);
  }

  /** A manual change like any other. The stored file stays for as long as it can be undone. */
  async delete(context: Context, tableId: number, uid: number): Promise<FileRecord> {
    const file = await this.open(context, tableId, uid);
    await this.changes.saveTable(context, { tableId, changes: [{ action: 'delete', version: file.version }] });
    return file;
  }
}
