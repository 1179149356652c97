import { getSystemErrorMap } from 'node:util';
import { Inject, Injectable } from '@nestjs/common';
import { ChangesService } from '../changes/changes.service.js';
import type { Change, Saved } from '../engine/changes/change.js';
import { newFolderId } from '../engine/files/folders.js';
import { storedTable } from '../engine/storage/stored-table.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import { newFileKey, type FileStore } from '../platform/files/file-store.js';
import type { Received } from '../platform/files/receive-file.js';
import { requirePermission } from '../platform/permissions.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { contentPath } from './addresses.js';
import { fileTableIn } from './file-records.js';
import { cleanName, creatorOf, extensionOf, fileValues, type MailPart } from './file-values.js';
import { mediaTypeOf } from './media-type.js';
import { abandon, directoryOf, noteBegun, noteStored, storeAt, type Content, type Place } from './stored-files.js';
import { thumbnailOf } from './thumbnail.js';

/** Writes one file into the store under the key, or refuses it. */
export type Arrival = (store: FileStore, key: string, mostBytes: number) => Promise<Received & MailPart>;

export interface UploadOptions {
  /** The folder to add them to. Without it they share a new one. */
  readonly folderId?: string;
  readonly label?: string;
  readonly note?: string;
  /** Work that is kept together with the records, or not at all. */
  readonly alongside?: (context: Context) => Promise<void>;
}

export interface Uploaded {
  readonly uid: number;
  readonly fileName: string;
  readonly folderId: string;
  readonly url: string;
  /** In bytes. */
  readonly size: number;
}

export type Adding = (context: Context, options: UploadOptions) => Promise<{ uploaded: Uploaded[]; saved: Saved }>;

interface Arrived extends Place, Content, MailPart {
  readonly fileName: string;
  readonly mediaType: string;
}

@Injectable()
export class UploadingService {
  constructor(
    private readonly model: ModelService,
    private readonly changes: ChangesService,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Stores the files and adds their records as one manual change, or leaves nothing. `context.db` is the pool. */
  async upload(
    context: Context,
    tableId: number,
    arrivals: readonly Arrival[],
    options: UploadOptions = {},
  ): Promise<Uploaded[]> {
    return this.receiving(context, tableId, arrivals, (add) =>
      inTransaction(context, async (inner) => (await add(inner, options)).uploaded),
    );
  }

  /** Stores the files, and then lets `work` add their records in a transaction of its own. Unless that commits, they are removed. */
  async receiving<T>(
    context: Context,
    tableId: number,
    arrivals: readonly Arrival[],
    work: (add: Adding) => Promise<T>,
  ): Promise<T> {
    requirePrivilege(context, 'edit');
    requirePermission(context, 'change', tableId);
    const model = await this.model.current(context);
    const { fileLocation } = takingUploads(model, tableId);
    const [places, files] = [[] as Place[], [] as Arrived[]];
    try {
      for (const arrival of arrivals) {
        const place = { root: model.system.uploadLocation, key: newFileKey(fileLocation ?? '') };
        await noteBegun(context.db, tableId, place);
        places.push(place);
        files.push(await this.receive(arrival, place, model.system.maxUploadMegabytes * 1024 ** 2));
      }
      return await work((inner, options) => this.addRecords(inner, tableId, files, options));
    } finally {
      for (const place of places) await abandon(context.db, this.settings, place);
    }
  }

  private async receive(arrival: Arrival, place: Place, mostBytes: number): Promise<Arrived> {
    const store = storeAt(this.settings, place.root);
    const { file, fileName: given, ...part } = await arrival(store, place.key, mostBytes).catch(explainRefusal);
    const fileName = cleanName(given);
    return store.withLocalPath(place.key, async (path) => {
      const mediaType = await mediaTypeOf(path, extensionOf(fileName));
      return { ...place, ...file, ...part, fileName, mediaType, thumbnail: await thumbnailOf(path, mediaType) };
    });
  }

  private async addRecords(
    context: Context,
    tableId: number,
    files: readonly Arrived[],
    options: UploadOptions,
  ): ReturnType<Adding> {
    const model = await this.model.current(context);
    takingUploads(model, tableId);
    const common = { label: options.label, createdBy: await creatorOf(context), createdAt: new Date().toISOString() };
    const uploaded: Uploaded[] = [];
    // A Url holds the UID, which is the record's first version number: it can be known only under the table's lock.
    const changes = async (db: Context['db']): Promise<Change[]> => {
      const stored = await storedTable(db, tableId);
      const folderId = options.folderId ?? (await newFolderId(db, stored));
      const inserts: Change[] = [];
      for (const [at, file] of files.entries()) {
        const uid = stored.lastVersion + at + 1;
        const url = (model.system.systemUrl ?? '') + contentPath({ tableId, uid }, file.fileName);
        const directory = directoryOf(this.settings, file);
        await noteStored(db, file, uid, file);
        const values = fileValues({ ...common, ...file, url, directory, folderId });
        inserts.push({ action: 'insert', uid: String(uid), values, describesFile: true });
        uploaded.push({ uid, fileName: file.fileName, folderId, url, size: file.size });
      }
      return inserts;
    };
    const saved = await this.changes.saveTable(context, { tableId, changes }, options.note);
    await options.alongside?.(context);
    return { uploaded, saved };
  }
}

function takingUploads(model: Definitions, tableId: number): TableDefinition {
  const table = fileTableIn(model, tableId);
  if (!table.enabled) throw new UserError(`${table.name} is not Enabled, so it takes no uploads.`);
  return table;
}

function explainRefusal(error: NodeJS.ErrnoException): never {
  const [, reason] = getSystemErrorMap().get(error.errno ?? 0) ?? [];
  if (!reason) throw error;
  throw new UserError(
    `The file could not be stored: ${reason}. Check the File Location and the system's File Table Upload Location.`,
  );
}
