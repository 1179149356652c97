import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Scratch } from '../../collector/scratch.js';
import type { Consignment } from '../../engine/exporting/exporters.js';
import { routeOf } from '../../engine/exporting/route.js';
import { tableOf } from '../../engine/model.js';
import { UploadingService, type Arrival } from '../../files/uploading.service.js';
import { MailService } from '../../mail/mail.service.js';
import type { Definitions } from '../../model/definitions.js';
import type { Context } from '../../platform/context.js';
import type { TextRow } from '../../platform/database/database.js';
import { insideStore, staysInside } from '../../platform/files/file-store.js';
import { tooLarge } from '../../platform/files/receive-file.js';
import { SETTINGS, type Settings } from '../../platform/settings.js';
import { UserError } from '../../platform/user-error.js';
import { counted, formatCount, quoted } from '../../platform/wording.js';
import { exportLocation } from '../../system/locations.js';
import { contentsOf } from './contents.js';
import { inUsersWords, placeFile } from './export-folder.js';
import { detailsOf, type FileDetails } from './file-details.js';
import type { FileExporter } from './file-exporter.type.js';

const MAX_FILES = 10_000;

/** A file that is written and not yet where it belongs. */
interface Draft extends FileDetails {
  readonly path: string;
  readonly size: number;
  readonly records: number;
  /** The same on each attempt, even if the name holds the time. */
  readonly identity: TextRow;
}

@Injectable()
export class FileSender {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly uploading: UploadingService,
    private readonly mail: MailService,
  ) {}

  /** Every file is written apart first, so a record or a name that will not do stops them all. */
  async send(context: Context, consignment: Consignment, exporter: FileExporter): Promise<string> {
    const scratch = new Scratch(this.settings);
    try {
      const drafts = await writeDrafts(consignment, exporter, await scratch.folder());
      for (const draft of drafts) {
        consignment.tracker.signal.throwIfAborted();
        await this.deliver(context, consignment, exporter, draft);
      }
      return outcomeOf(consignment, exporter, drafts);
    } finally {
      await scratch.remove();
    }
  }

  private async deliver(
    context: Context,
    consignment: Consignment,
    exporter: FileExporter,
    draft: Draft,
  ): Promise<void> {
    const { id, model, tracker, receipts } = consignment;
    const { name, size, records, recipients, identity } = draft;
    const note = (path: string | null): Promise<void> => tracker.noteFiles('written', [{ name, path, size, records }]);
    const warn = (message: string): Promise<void> =>
      tracker.log('warning', `${exporter.name}: ${message}`, { tableName: exporter.name });
    if (exporter.destination === 'directory') {
      const root = exportLocation((model as Definitions).system, this.settings);
      const { path, replaces } = await placeFile(draft.path, root, { ...draft, draftName: `.millrace-${id}.part` });
      await note(path);
      if (replaces && routeOf(model, exporter)?.sendsOnce)
        await warn(
          `${name} has replaced a file of that name, whose records may not be in it. Put \${_runId} in File Name to keep both.`,
        );
    }
    if (exporter.fileTableId !== null && !(await receipts.reuse(['upload', identity]))) {
      await this.uploading.upload(context, exporter.fileTableId, [arrivalOf(draft)], {
        note: `Exported by ${exporter.name}`,
        alongside: ({ db }) => receipts.note(['upload', identity], undefined, db),
      });
      await note(null);
    }
    if (recipients === null || (await receipts.reuse(['mail', identity]))) return;
    const { refused } = await this.mail
      .send(context, {
        accountId: exporter.mailAccountId,
        to: [recipients],
        subject: draft.subject,
        text: draft.message || `${name} is attached. It has ${counted(records, 'record')}.`,
        attachments: [{ name, path: draft.path }],
      })
      .catch((error: unknown) => {
        throw error instanceof UserError
          ? new UserError(`${name} was not mailed to ${recipients}. ${error.message}`)
          : error;
      });
    await receipts.note(['mail', identity]);
    if (exporter.destination === 'email') await note(null);
    if (refused.length > 0) await warn(`the mail server refused ${refused.join(', ')}. The others were sent ${name}.`);
  }
}

async function writeDrafts(consignment: Consignment, exporter: FileExporter, folder: string): Promise<Draft[]> {
  const [drafts, places] = [[] as Draft[], new Set<string>()];
  for await (const file of contentsOf(consignment, exporter)) {
    if (drafts.length === MAX_FILES) throw new UserError(`One export can write up to ${formatCount(MAX_FILES)} files.`);
    const details = await detailsOf(consignment, exporter, file.first);
    if (exporter.destination === 'directory') claimPlace(places, details);
    const path = join(folder, String(drafts.length));
    const output = createWriteStream(path);
    await pipeline(file.content, output, { signal: consignment.tracker.signal }).catch((error: unknown) => {
      throw inUsersWords(error, details.name);
    });
    const identity = file.first ? consignment.identity(file.first).slots : [];
    drafts.push({ ...details, path, records: file.records(), identity, size: output.bytesWritten });
  }
  return drafts;
}

/** Some file systems ignore letter case, and there one file would replace the other. */
function claimPlace(places: Set<string>, { directory, name }: FileDetails): void {
  if (!staysInside(directory))
    throw new UserError(`The directory ${quoted(directory)} is not inside the Export Location.`);
  const place = insideStore(`${directory}/${name}`);
  if (places.has(place.toLowerCase()))
    throw new UserError(`Two of its files would be ${quoted(place)}. Put what tells them apart in File Name.`);
  places.add(place.toLowerCase());
}

function arrivalOf({ path, name, size }: Draft): Arrival {
  return async (store, key, mostBytes) => {
    if (size > mostBytes) throw new UserError(`${name}: ${tooLarge(mostBytes)}`);
    return { file: await store.put(key, createReadStream(path)), fileName: name };
  };
}

function outcomeOf(
  { model }: Consignment,
  { destination, fileTableId }: FileExporter,
  drafts: readonly Draft[],
): string {
  const [first] = drafts;
  const only = drafts.length === 1 ? first : undefined;
  const files = only ? insideStore(`${only.directory}/${only.name}`) : counted(drafts.length, 'file');
  if (destination === 'email') return `mailed as ${files}${only ? ` to ${only.recipients}` : ''}`;
  const mailed = first?.recipients ? `, and mailed${only ? ` to ${only.recipients}` : ''}` : '';
  return fileTableId === null
    ? `written to ${files}${mailed}`
    : `added to ${tableOf(model, fileTableId).name} as ${files}${mailed}`;
}
