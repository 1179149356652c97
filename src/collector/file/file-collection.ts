import type { Collection, Order } from '../../engine/collecting/collectors.js';
import { fileVariables } from '../../engine/collecting/file-variables.js';
import { BINARY_ROWS, TEXT_ROWS } from '../../engine/collecting/row-formats.js';
import type { Stage } from '../../engine/collecting/stage.js';
import { isPulled } from '../../engine/model.js';
import { storedReaders } from '../../engine/runs/sources.js';
import { readTable } from '../../formats/read-table.js';
import type { Definitions } from '../../model/definitions.js';
import type { Database } from '../../platform/database/database.js';
import { StoreAwayError } from '../../platform/files/file-store.js';
import type { Settings } from '../../platform/settings.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { attributeIdsOf, readingOf, refusalOf, type Reading } from '../reading.js';
import { Scratch } from '../scratch.js';
import { BadFileError, bytesIfSmall, shownName, type Content } from './contents.js';
import type { FileCollectorDefinition } from './file-collector.type.js';
import { FileSource } from './file-source.js';
import { fileValues } from './file-values.js';
import { Gathering } from './gathering.js';
import { Ledger, type Noted } from './ledger.js';
import { doneWith, moveFiles } from './moves.js';
import { hashOf } from './source-file.js';

/** The log tells of this many files, and counts the rest. */
const MOST_TOLD = 20;

export function fileReadingOf(collector: FileCollectorDefinition, model: Definitions, settings: Settings): Reading {
  const { fileType, ignoreOtherColumns } = collector;
  const format = fileType === 'automatic' || fileType === 'fileDetailsOnly' ? undefined : fileType;
  return { ...readingOf(collector, model, settings), format, ignoresOtherColumns: ignoreOtherColumns };
}

/** A File Collector's part in one recordset. */
export class FileCollection implements Collection {
  private readonly ledger: Ledger;
  private readonly scratch: Scratch;
  private readonly gathering: Gathering;
  private readonly reading: Reading;
  private read: (Noted & { readonly content: Content })[] = [];
  private failure: BadFileError | undefined;
  private recordsetId: number | undefined;

  private constructor(
    private readonly order: Order,
    private readonly source: FileSource,
    settings: Settings,
  ) {
    this.ledger = new Ledger(order.collector.id, order.table);
    this.scratch = new Scratch(settings);
    this.gathering = new Gathering(order, source, order.isPulled ? this.ledger : null, this.scratch);
    this.reading = {
      ...fileReadingOf(source.collector, order.model as Definitions, settings),
      signal: order.tracker.signal,
    };
  }

  static async open(order: Order, settings: Settings): Promise<FileCollection> {
    const collector = order.collector as FileCollectorDefinition;
    let collection: FileCollection | undefined;
    try {
      const source = new FileSource(order.context.db, settings, order.model as Definitions, collector, order.pieces);
      collection = new FileCollection(order, source, settings);
      await collection.gathering.gather();
      await collection.tell('info', collection.gathering.notes);
      return collection;
    } catch (error) {
      if (collection && error instanceof BadFileError) collection.failure = error;
      await collection?.close();
      throw error instanceof UserError ? refusalOf(collector, error) : error;
    }
  }

  get files(): { found: number; least: number } {
    return { found: this.gathering.files.size, least: this.source.collector.minimumFiles };
  }

  async fill(stage: Stage): Promise<void> {
    const { collector } = this.source;
    const variables = fileVariables(collector);
    this.read = [];
    for (const taken of this.gathering.taken) {
      const { content } = taken;
      const before = stage.lastPlace;
      const values = fileValues(this.source, content);
      const part = stage.addPart(
        variables.map(({ name }) => values[name]),
        before,
      );
      const { records, lastLine } = await this.load(stage, content, part).catch(async (error: unknown) => {
        if (!(error instanceof UserError) || error instanceof StoreAwayError) throw error;
        await requireUnchanged(collector, content);
        throw (this.failure = new BadFileError(content.file, refusalOf(collector, error)));
      });
      await requireUnchanged(collector, content);
      stage.lastPlace = before + lastLine;
      this.read.push({ ...taken, records, places: [before + 1, stage.lastPlace + 1] });
    }
  }

  async complete(db: Database, recordsetId: number): Promise<void> {
    this.recordsetId = recordsetId;
    if (this.order.isPulled) await this.ledger.noteRead(db, recordsetId, this.read);
  }

  async close(): Promise<void> {
    const { db } = this.order.tracker;
    await this.scratch.remove();
    const completed = await db.rows(
      sql`select from millrace.recordset where id = ${this.recordsetId ?? null} and completion is not null`,
    );
    if (completed.length > 0) await this.report();
    if (this.order.isPulled) await this.tidy(db, completed.length > 0);
    await this.tell('warning', this.source.warnings);
  }

  private async load(stage: Stage, content: Content, part: number): Promise<{ records: number; lastLine: number }> {
    const linesBefore = stage.lastPlace;
    if (this.source.collector.fileType === 'fileDetailsOnly') {
      const chunks = [Buffer.from(`${linesBefore + 1}\n`)];
      await stage.add({ lead: '_position', attributeIds: [], part, format: TEXT_ROWS, chunks });
      return { records: 1, lastLine: 1 };
    }
    const fileName = shownName(content);
    let loads = 0;
    const outcome = await content.withLocalPath(async (path) => {
      const bytes = await bytesIfSmall(path, content.size);
      return readTable(
        { ...this.reading, path, content: bytes, fileName, linesBefore, loadsOnce: !!bytes },
        async (load) => {
          if (loads++ > 0) await stage.withdraw(part);
          await stage.add({
            lead: '_position',
            attributeIds: attributeIdsOf(load),
            part,
            format: BINARY_ROWS,
            chunks: load.rows,
          });
        },
      );
    });
    this.source.warnings.push(...outcome.warnings.map((warning) => `${fileName}: ${warning}`));
    if (this.read.length === 0) await this.tell('info', [[`${fileName}:`, ...outcome.notes].join(' ')]);
    return outcome;
  }

  private async report(): Promise<void> {
    const files = this.read.map(({ content, records = 0 }) => {
      const { _path } = fileValues(this.source, content);
      return { name: content.name, path: String(_path), size: content.size, records };
    });
    await this.order.tracker.noteFiles('read', files);
    const records = files.reduce((sum, file) => sum + file.records, 0);
    await this.tell('info', [`Read ${counted(records, 'record')} from ${counted(files.length, 'file')}.`]);
  }

  /** Notes what was passed over or failed, and moves files. A file that cannot be moved fails no recordset. */
  private async tidy(db: Database, completed: boolean): Promise<void> {
    const { gathering, ledger, source, failure } = this;
    const duplicates = [...gathering.duplicates.known, ...(completed ? gathering.duplicates.new : [])];
    await ledger.noteDuplicates(db, duplicates);
    await ledger.restamp(db, gathering.touched);
    for (const { content, problem } of duplicates)
      source.warnings.push(
        `${shownName(content)} was not read. ${problem} If it is to count too, choose Read again in the ledger.`,
      );
    try {
      if (failure) await this.noteFailure(db, failure);
      if (source.archiveDirectory === undefined) return;
      const readerIds = storedReaders(this.order.model, source.collector, isPulled).map(({ id }) => id);
      await moveFiles(
        db,
        ledger,
        source,
        await doneWith(db, ledger, gathering.listed, readerIds),
        source.archiveDirectory,
      );
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      source.warnings.push(`Files were not moved: ${error.message}`);
    }
  }

  private async noteFailure(db: Database, { file, message, details }: BadFileError): Promise<void> {
    const { source, ledger } = this;
    const hash = await file.withLocalPath(hashOf).catch(() => '');
    const problem = [message, ...details.slice(0, 3)].join(' ');
    await ledger.noteFailure(db, { content: { file, entry: '', entries: 1, hash, size: file.size }, problem });
    if (file.movedTo || file.managed?.tag === null) return;
    if (source.errorDirectory === undefined || file.managed)
      return void source.warnings.push(
        `${file.path} stops every run until it can be read, or is replaced or rejected in the ledger.`,
      );
    await moveFiles(db, ledger, source, [file], source.errorDirectory);
    source.warnings.push(`${file.path} was moved to the Error Directory.`);
  }

  private async tell(level: 'info' | 'warning', messages: readonly string[]): Promise<void> {
    const { tracker, collector } = this.order;
    const more =
      messages.length > MOST_TOLD
        ? [`And ${counted(messages.length - MOST_TOLD, 'more like these', 'more like these')}.`]
        : [];
    for (const message of [...messages.slice(0, MOST_TOLD), ...more])
      await tracker.log(level, `${collector.name}: ${message}`, { tableName: collector.name });
  }
}

async function requireUnchanged({ name }: FileCollectorDefinition, { file }: Content): Promise<void> {
  if (await file.hasChanged())
    throw new UserError(
      `${name}: ${file.path} changed while it was being read, and stays unread. If it is written slowly, raise Settle Seconds.`,
    );
}
