import { createHash, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { NotedFile } from '../engine/activity/activity-file.entity.js';
import type { Tracker } from '../engine/activity/tracker.js';
import { copyRows } from '../engine/importing/copy-rows.js';
import { beginRecordset } from '../engine/recordsets/begin.js';
import { definitionId } from '../engine/recordsets/definition.js';
import { queuePush } from '../engine/runs/push.js';
import { lockStoredTable } from '../engine/storage/stored-table.js';
import { readTable } from '../formats/read-table.js';
import { writeRejectedRows } from '../formats/rejected-rows.js';
import type { ReadRequest, Rejections } from '../formats/table-reader.js';
import { tableWithId, type AttributeDefinition, type Definitions, type TableDefinition } from '../model/definitions.js';
import type { ModelService } from '../model/model.service.js';
import { audit } from '../platform/audit/audit.js';
import type { Context } from '../platform/context.js';
import { isDatabaseAway } from '../platform/database/away.js';
import { newFileKey, type FileStore, type StoredFile } from '../platform/files/file-store.js';
import { dataFiles } from '../platform/files/data-files.js';
import type { Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { counted, formatCount } from '../platform/wording.js';
import { destination, keyAttributesNamed } from './destination.js';
import { fileHashOf, IMPORTS_DIRECTORY, noteImportFiles, requireNewContent } from './import-files.js';
import type { Imported, ImportRequest } from './import-request.js';
import { keepChoices } from './kept-choices.js';
import { awaitsRange, defineTable, newAttributes, settleRange } from './new-table.js';
import { tableReading } from './read-request.js';
import { storeRecords } from './store-records.js';
import { deleteUpload } from './upload-rows.js';

const COPY_BYTES = 1024 * 1024;
const REJECTIONS_LOGGED = 10;

/** One import, from its file to its complete recordset. */
export class FileLoad {
  private readonly store: FileStore;
  private readonly abandoned = new AbortController();
  /** The files that it has put in the store, or is putting. */
  private readonly written: Promise<StoredFile>[] = [];

  constructor(
    private readonly models: ModelService,
    private readonly settings: Settings,
    private readonly tracker: Tracker,
    private readonly request: ImportRequest,
  ) {
    this.store = dataFiles(settings);
  }

  /** `context` has the transaction, which holds the table's shape. */
  run(context: Context, model: Definitions): Promise<Imported & { summary: string; file: NotedFile }> {
    const { path = '', upload } = this.request;
    if (upload)
      return this.store.withLocalPath(upload.file.key, (local) => this.load(context, model, local, () => upload.file));
    let copy: Promise<StoredFile> | undefined;
    return this.load(context, model, path, () => (copy ??= this.put(bytesOf(path))));
  }

  /** After a failure, removes what it has stored. An upload stays, so that it can be tried in another way. */
  async abandon(cause: unknown): Promise<void> {
    this.abandoned.abort();
    // It may have committed unheard. If not, the system task removes them.
    if (isDatabaseAway(cause)) return;
    for (const outcome of await Promise.allSettled(this.written))
      if (outcome.status === 'fulfilled') await this.store.remove(outcome.value.key);
  }

  private async load(
    context: Context,
    before: Definitions,
    path: string,
    kept: () => StoredFile | Promise<StoredFile>,
  ): Promise<Imported & { summary: string; file: NotedFile }> {
    const { db } = context;
    const { tracker, request } = this;
    const { fileName } = request;
    const existing = destination(context, before, request);
    const reading: ReadRequest = {
      ...(await tableReading(db, this.settings, before, existing, request)),
      path,
      fileName,
      signal: tracker.signal,
    };
    await tracker.attach(db);
    const mayAdd = request.append || existing?.defaultDataRange === 'all';
    const read = await readTable({ ...reading, onProgress: (done) => tracker.progress(done) }, async (load) => {
      const attributes = reading.attributes
        ? (load.attributes as readonly AttributeDefinition[])
        : await newAttributes(db, load.attributes);
      // The copy is made while PostgreSQL is busy with the rows.
      void kept();
      const hash = mayAdd ? createHash('sha256') : undefined;
      const segmentId = await copyRows(db, attributes, hash ? hashing(load.rows, hash) : load.rows);
      return { attributes, segmentId, rowsHash: hash?.digest('hex') ?? null };
    });
    for (const note of read.notes) await tracker.log('info', note);
    for (const warning of read.warnings) await tracker.log('warning', warning);

    const { attributes, segmentId, rowsHash } = read.loaded;
    const tableId =
      existing && reading.attributes
        ? existing.id
        : await defineTable(context, this.models, existing, attributes, request);
    const settlesRange = existing && reading.attributes && (await awaitsRange(context, existing));
    if (settlesRange) await settleRange(context, this.models, existing, request);
    const model = reading.attributes && !settlesRange ? before : await this.models.source(db);
    const table = tableWithId(model, tableId);
    const key = keyAttributesNamed(table, request.key);
    const original = await kept();
    const content = { fileHash: fileHashOf(original, read.found), rowsHash };
    const definition = await definitionId(db, model, table);
    if (table.defaultDataRange === 'all' && key.length === 0 && read.records > 0 && !request.force) {
      await lockStoredTable(db, tableId);
      await requireNewContent(db, table, fileName, content);
    }
    const recordset = await beginRecordset(context, tracker, {
      tableId,
      kind: 'import',
      definitionId: definition,
      fileName,
    });
    const rejections = new Map(read.rejections);
    const { rows, detail } = await storeRecords(context, tracker, {
      ...read,
      ...{ model, table, recordset, key, segmentId, fileName },
      attributeIds: attributes.map(({ id }) => id),
      rejections: request.skipBadRows ? rejections : undefined,
    });
    const rejected = await this.keepRejected(reading, rows, rejections);
    await noteImportFiles(db, recordset.id, { ...content, original, rejected, rejectedRows: rejections.size });
    await keepChoices(db, table, { options: read.kept, keyIds: key.map(({ id }) => id) });
    if (request.upload) await deleteUpload(db, request.upload.id);
    await auditImport(
      context,
      table,
      `Imported ${counted(rows, 'record')} from ${fileName}${detail ? `: ${detail}` : ''}`,
    );
    await queuePush(context, model, tableId, recordset.id);
    tracker.signal.throwIfAborted();
    const file = { name: fileName, path: null, size: original.size, records: rows };
    const summary = `Loaded ${counted(rows, 'record')} into ${table.name}${detail ? `: ${detail}` : ''}.`;
    return { tableId, recordsetId: recordset.id, rejectedRows: rejections.size, summary, file };
  }

  private async keepRejected(
    reading: ReadRequest,
    loaded: number,
    rejections: Rejections,
  ): Promise<StoredFile | undefined> {
    if (rejections.size === 0) return undefined;
    const first = [...rejections].sort(([a], [b]) => a - b).slice(0, REJECTIONS_LOGGED);
    const reasons = first.map(([, reason]) => reason);
    // An empty recordset would replace the picture, on the strength of a file that is wrong throughout.
    if (loaded === 0) throw new UserError(`Nothing was loaded from ${reading.fileName}: it has no good row.`, reasons);
    for (const reason of reasons) await this.tracker.log('info', `Rejected: ${reason}`);
    const counts = `${formatCount(loaded)} loaded and ${formatCount(rejections.size)} rejected`;
    await this.tracker.log('warning', `Read ${counted(loaded + rejections.size, 'row')}: ${counts}.`);
    return writeRejectedRows(reading, rejections, (text) => this.put(text));
  }

  private put(content: AsyncIterable<Buffer | string>): Promise<StoredFile> {
    const putting = this.store.put(newFileKey(IMPORTS_DIRECTORY), content, this.abandoned.signal);
    // It may fail before anything waits for it.
    putting.catch(() => undefined);
    this.written.push(putting);
    return putting;
  }
}

function auditImport(context: Context, table: TableDefinition, summary: string): Promise<unknown> {
  return audit(context, { kind: 'import', objectType: 'table', objectId: table.id, objectName: table.name, summary });
}

/** The file is opened only once its bytes are wanted, so that no error comes before there is a listener. */
async function* bytesOf(path: string): AsyncIterable<Buffer> {
  yield* createReadStream(path, { highWaterMark: COPY_BYTES }) as AsyncIterable<Buffer>;
}

async function* hashing(rows: AsyncIterable<Buffer>, hash: Hash): AsyncIterable<Buffer> {
  for await (const part of rows) {
    hash.update(part);
    yield part;
  }
}
