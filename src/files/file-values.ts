import { extname } from 'node:path';
import type { Values } from '../engine/changes/change.js';
import { FILE } from '../engine/files/file-attributes.js';
import type { Context } from '../platform/context.js';
import { sql } from '../platform/sql.js';

/** How a file stood in the mail that brought it. */
export interface MailPart {
  readonly contentId?: string;
  readonly inline?: boolean;
}

/** What is known of a file when its record is made. */
export interface FileFacts extends MailPart {
  readonly fileName: string;
  readonly mediaType: string;
  readonly size: number;
  readonly directory: string;
  readonly url: string;
  readonly createdAt: string;
  readonly createdBy: string;
  readonly folderId: string;
  readonly label?: string;
}

export function fileValues(facts: FileFacts): Values {
  return new Map([
    [FILE.name.id, facts.fileName],
    [FILE.label.id, facts.label || null],
    [FILE.originalName.id, facts.fileName],
    [FILE.extension.id, extensionOf(facts.fileName)],
    [FILE.mimeType.id, facts.mediaType],
    [FILE.createdAt.id, facts.createdAt],
    [FILE.createdBy.id, facts.createdBy],
    [FILE.size.id, String(Math.ceil(facts.size / 1024))],
    [FILE.path.id, facts.directory],
    [FILE.url.id, facts.url],
    [FILE.contentId.id, facts.contentId || null],
    [FILE.inline.id, String(facts.inline ?? false)],
    [FILE.folderId.id, facts.folderId],
  ]);
}

export function extensionOf(fileName: string): string | null {
  return extname(fileName).slice(1).toLowerCase() || null;
}

/** No file system has longer names, and a name must fit in an address and a header. */
const MOST_NAME_LENGTH = 255;

/** Without the marks that turn text round, by which "gnp.exe" could be shown as "exe.png". */
export function cleanName(given: string): string {
  const name = given.replace(/[\p{Cc}\p{Cs}\u202A-\u202E\u2066-\u2069]/gu, ' ').trim();
  return /^\.{0,2}$/.test(name) ? 'file' : Array.from(name).slice(-MOST_NAME_LENGTH).join('');
}

/** As `FirstName FamilyName (email)`. The command line has no account. */
export async function creatorOf({ actor, db }: Context): Promise<string> {
  const [account] = await db.rows<{ email: string }>(
    sql`select email from millrace.user_account where id = ${actor.id}`,
  );
  return account ? `${actor.name} (${account.email})` : actor.name;
}
