import { Inject, Injectable } from '@nestjs/common';
import type { Readable } from 'node:stream';
import type { FileCollectorDefinition } from '../collector/file/file-collector.type.js';
import { mostUploadBytes } from '../import/uploads.service.js';
import { tablesByName, type ModelObject } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { barredManagedFiles } from '../permissions/managed.js';
import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { newFileKey, type FileStore, type StoredFile } from '../platform/files/file-store.js';
import { dataFiles } from '../platform/files/data-files.js';
import type { Received } from '../platform/files/receive-file.js';
import { may, requirePermission } from '../platform/permissions.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { sql, type Sql } from '../platform/sql.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { MANAGED_DIRECTORY, MANAGED_FILE_COLUMNS, TAG, type Arrival, type ManagedFile } from './managed-file.js';
import { forgetSpentFiles } from './spent.js';

/** Long enough for any transaction that has stored a file to end. */
const STRAY_AFTER_MS = 24 * 60 * 60 * 1000;

export interface NewManagedFile extends Arrival {
  readonly tag: string;
  readonly name: string;
  readonly content: AsyncIterable<Buffer>;
}

/** Writes one file into the store. */
export type Receive = (store: FileStore, key: string, mostBytes: number) => Promise<Received>;

export interface Tag {
  readonly tag: string;
  /** Those that read its files. */
  readonly collectors: readonly ModelObject[];
}

export interface ListedFile extends ManagedFile {
  readonly wasRead: boolean;
  /** A ledger has it, if only as failed or a duplicate. */
  readonly isNoted: boolean;
}

@Injectable()
export class ManagedFilesService {
  private readonly store: FileStore;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly model: ModelService,
  ) {
    this.store = dataFiles(settings);
  }

  /** Collectors see the file once the context's transaction commits. */
  async add(context: Context, { tag, name, content, ...arrival }: NewManagedFile): Promise<ManagedFile> {
    requirePrivilege(context, 'edit');
    const checked = TAG.safeParse(tag);
    if (!checked.success) throw new UserError(`The tag ${quoted(tag)} ${checked.error.issues[0]?.message}`);
    return this.note(
      context,
      checked.data,
      name,
      await this.store.put(newFileKey(MANAGED_DIRECTORY), content),
      arrival,
    );
  }

  /** An upload, under a tag that some collector has; or with none, for `also` to make use of in the same transaction. */
  async receive(
    context: Context,
    tag: string | null,
    receive: Receive,
    also?: (context: Context, file: ManagedFile) => Promise<unknown>,
  ): Promise<void> {
    const known = (await this.tags(context)).find((each) => each.tag.toLowerCase() === tag?.toLowerCase());
    if (tag !== null && !known?.collectors.length) throw new UserError(`No File Collector has the tag ${quoted(tag)}.`);
    for (const collector of known?.collectors ?? []) requirePermission(context, 'change', collector);
    const mostBytes = mostUploadBytes(await this.model.current(context));
    const { file, fileName } = await receive(this.store, newFileKey(MANAGED_DIRECTORY), mostBytes);
    await inTransaction(context, async (inner) => {
      const added = await this.note(inner, known?.tag ?? null, fileName, file, { source: 'upload' });
      await also?.(inner, added);
    });
  }

  /** Those of the collectors, then any others that files have. */
  async tags(context: Context): Promise<Tag[]> {
    requirePrivilege(context, 'edit');
    const collectors = (
      tablesByName(await this.model.current(context)) as readonly Partial<FileCollectorDefinition>[]
    ).filter(
      (table): table is FileCollectorDefinition => table.collects === 'file' && table.sourceType === 'managedFile',
    );
    const stored = await context.db.rows<{ tag: string | null }>(
      sql`select distinct tag from millrace.managed_file order by tag`,
    );
    const tags = new Map<string, Tag>();
    for (const tag of [...collectors, ...stored].flatMap((each) => each.tag ?? [])) {
      const key = tag.toLowerCase();
      if (!tags.has(key))
        tags.set(key, { tag, collectors: collectors.filter((each) => each.tag?.toLowerCase() === key) });
    }
    return [...tags.values()].filter((tag) => tag.collectors.every(({ id }) => may(context.actor, 'view', id)));
  }

  /** Newest first. */
  list(
    context: Context,
    tag: string,
    { beforeId, limit }: { beforeId?: number; limit: number },
  ): Promise<ListedFile[]> {
    requirePrivilege(context, 'edit');
    return context.db.rows(sql`
      select ${MANAGED_FILE_COLUMNS}, ${noted(sql`outcome = 'read'`)} as "wasRead", ${noted(sql`true`)} as "isNoted"
      from millrace.managed_file where lower(tag) = lower(${tag}) and ${beforeId ? sql`id < ${beforeId}` : true}
        and id not in (${barredManagedFiles(context.actor, 'view')})
      order by id desc limit ${limit}`);
  }

  async open(context: Context, id: number): Promise<{ file: ManagedFile; content: Readable }> {
    requirePrivilege(context, 'edit');
    const [file] = await context.db.rows<ManagedFile>(
      sql`select ${MANAGED_FILE_COLUMNS} from millrace.managed_file
        where id = ${id} and id not in (${barredManagedFiles(context.actor, 'view')})`,
    );
    if (!file) throw new NotFoundError('There is no such file. It may have been removed.');
    return { file, content: await this.store.get(file.key) };
  }

  /** Only one that no run has read. The System task then removes its bytes. */
  remove(context: Context, id: number): Promise<ManagedFile> {
    requirePrivilege(context, 'edit');
    return inTransaction(context, async (inner) => {
      const [file] = await inner.db.rows<ManagedFile>(sql`
        delete from millrace.managed_file where id = ${id} and tag is not null and not ${noted(sql`outcome = 'read'`)}
          and id not in (${barredManagedFiles(context.actor, 'change')})
        returning ${MANAGED_FILE_COLUMNS}`);
      if (!file) throw new UserError('That file has been read or removed meanwhile. One that was read is kept.');
      const summary = `Removed ${file.name}, unread.`;
      await audit(inner, { kind: 'import', objectType: 'managed-file', objectId: id, objectName: file.name, summary });
      return file;
    });
  }

  private note(
    context: Context,
    tag: string | null,
    given: string,
    file: StoredFile,
    arrival: Arrival,
  ): Promise<ManagedFile> {
    const name = plain(given).replace(/[/\\]/g, '_') || 'unnamed';
    const { source, from, to, subject, sentAt, names = [name] } = arrival;
    const list = (items?: readonly string[]): string | null => (items?.length ? plain(items.join(';')) : null);
    const sent = sentAt && !Number.isNaN(sentAt.getTime()) ? sentAt.toISOString() : null;
    return inTransaction(context, async (inner) => {
      const added = await inner.db.row<ManagedFile>(sql`
        insert into millrace.managed_file
          (tag, name, key, size, hash, source, from_address, to_address, subject, sent_at, arrived_with, added_by)
        values (${tag}, ${name}, ${file.key}, ${file.size}, ${file.hash}, ${source}, ${list(from)}, ${list(to)},
          ${subject ? plain(subject) : null}, ${sent}, ${list(names) ?? name}, ${context.actor.name})
        returning ${MANAGED_FILE_COLUMNS}`);
      const summary = `${source === 'email' ? 'Received' : 'Uploaded'} ${name}${tag ? ` with the tag ${tag}` : ''}.`;
      await audit(inner, { kind: 'import', objectType: 'managed-file', objectId: added.id, objectName: name, summary });
      return added;
    });
  }

  /** Removes the stored files that no managed file refers to, and gives their number. For the System task. */
  async removeUnreferenced(db: Database): Promise<number> {
    await forgetSpentFiles(db, await this.model.source(db));
    const rows = await db.rows<{ key: string }>(sql`select key from millrace.managed_file`);
    const referenced = new Set(rows.map(({ key }) => key));
    let removed = 0;
    for await (const key of this.store.list(MANAGED_DIRECTORY, new Date(Date.now() - STRAY_AFTER_MS))) {
      if (referenced.has(key)) continue;
      await this.store.remove(key);
      removed++;
    }
    return removed;
  }
}

function noted(condition: Sql): Sql {
  return sql`exists (select from millrace.collected_file where managed_id = managed_file.id and ${condition})`;
}

function plain(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ').trim();
}
