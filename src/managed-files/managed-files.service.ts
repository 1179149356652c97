import { Inject, Injectable } from '@nestjs/common';
import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { newFileKey, type FileStore, type StoredFile } from '../platform/files/file-store.js';
import { dataFiles } from '../platform/files/folder-store.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { MANAGED_DIRECTORY, MANAGED_FILE_COLUMNS, TAG, type Arrival, type ManagedFile } from './managed-file.js';

/** Long enough for any transaction that has stored a file to end. */
const STRAY_AFTER_MS = 24 * 60 * 60 * 1000;

export interface NewManagedFile extends Arrival {
  readonly tag: string;
  readonly name: string;
  readonly content: AsyncIterable<Buffer>;
}

@Injectable()
export class ManagedFilesService {
  readonly store: FileStore;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.store = dataFiles(settings);
  }

  /** Collectors see the file once the context's transaction commits. */
  async add(context: Context, { tag, name, content, ...arrival }: NewManagedFile): Promise<ManagedFile> {
    requirePrivilege(context, 'edit');
    const checked = TAG.safeParse(tag);
    if (!checked.success) throw new UserError(`The tag ${quoted(tag)} ${checked.error.issues[0]?.message}`);
    return this.note(context, checked.data, name, await this.store.put(this.newKey(), content), arrival);
  }

  newKey(): string {
    return newFileKey(MANAGED_DIRECTORY);
  }

  /** For a file that is in the store already, under `newKey`. */
  note(context: Context, tag: string | null, given: string, file: StoredFile, arrival: Arrival): Promise<ManagedFile> {
    requirePrivilege(context, 'edit');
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

function plain(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ').trim();
}
