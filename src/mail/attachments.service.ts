import { Injectable } from '@nestjs/common';
import { UploadingService, type Arrival } from '../files/uploading.service.js';
import { ManagedFilesService } from '../managed-files/managed-files.service.js';
import { inTransaction, type Context } from '../platform/context.js';
import type { FileStore } from '../platform/files/file-store.js';
import { tooLarge } from '../platform/files/receive-file.js';
import { UserError } from '../platform/user-error.js';
import type { MailAccount } from './mail-account.entity.js';
import type { Fetched, Keep } from './receive.js';

const MOST_LABEL_LENGTH = 250;

/** Puts a message's files where its account says. */
@Injectable()
export class AttachmentsService {
  constructor(
    private readonly managed: ManagedFilesService,
    private readonly uploading: UploadingService,
  ) {}

  /** `context.db` is the pool. */
  keeper(context: Context, { tag, fileTableId }: MailAccount, spool: FileStore): Keep {
    return fileTableId === null
      ? this.asManaged(context, tag ?? '', spool)
      : this.asRecords(context, fileTableId, spool);
  }

  private asManaged(context: Context, tag: string, spool: FileStore): Keep {
    return ({ from, to, subject, sentAt }, files, alongside) =>
      inTransaction(context, async (inner) => {
        const arrival = { source: 'email' as const, from, to, subject, sentAt, names: files.map(({ name }) => name) };
        for (const { name, key } of files)
          await this.managed.add(inner, { ...arrival, tag, name, content: await spool.get(key) });
        await alongside(inner);
      });
  }

  /** A message's files share a new Folder Id, and have its subject as their Label. */
  private asRecords(context: Context, tableId: number, spool: FileStore): Keep {
    const arrivalOf =
      ({ key: spooled, size, name, contentId, inline }: Fetched): Arrival =>
      async (store, key, mostBytes) => {
        if (size > mostBytes) throw new UserError(tooLarge(mostBytes));
        return { file: await store.put(key, await spool.get(spooled)), fileName: name, contentId, inline };
      };
    return async ({ subject }, files, alongside) => {
      const label = Array.from(subject.replace(/[\p{Cc}\p{Cs}]+/gu, ' ').trim())
        .slice(0, MOST_LABEL_LENGTH)
        .join('');
      await this.uploading.upload(context, tableId, files.map(arrivalOf), { label, alongside });
    };
  }
}
