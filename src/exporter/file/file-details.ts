import type { TextProperty } from '../../engine/exporting/exporter.js';
import type { ComputedRecord, Consignment } from '../../engine/exporting/exporters.js';
import { readAddresses } from '../../mail/addresses.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import type { FileExporter } from './file-exporter.type.js';
import { FILE_FORMATS } from './formats.js';

export interface FileDetails {
  readonly directory: string;
  readonly name: string;
  /** Null where the exporter mails nothing. */
  readonly recipients: string | null;
  readonly subject: string;
  readonly message: string;
}

/** A value stays within one part of a path, and never hides a file. */
function asFileName(value: string): string {
  return value.replace(/[\p{Control}/\\:*?"<>|]|^\.|\.$/gu, '_');
}

function asLine(value: string): string {
  return value.replace(/\p{Control}+/gu, ' ');
}

/** Where the file of which this is the first record goes. */
export async function detailsOf(
  consignment: Consignment,
  exporter: FileExporter,
  first: ComputedRecord | null,
): Promise<FileDetails> {
  const text = async (property: TextProperty, escape: (value: string) => string): Promise<string> => {
    const pieces = await consignment.filled(property, first);
    return pieces
      .map((piece) => (typeof piece === 'string' ? piece : escape(piece.text ?? '')))
      .join('')
      .trim();
  };
  const extension = `.${FILE_FORMATS[exporter.format].extension}`;
  const given =
    exporter.fileName === null ? `${asFileName(exporter.name)}-${consignment.id}` : await text('fileName', asFileName);
  if (given === '' || given.startsWith('.') || /[\p{Control}/\\]/u.test(given))
    throw new UserError(`File Name gives ${quoted(asLine(given))}, which is empty, hidden or not one name.`);
  const name =
    /\.[a-z][a-z\d]{1,4}$/i.test(exporter.fileName?.trim() ?? '') || given.endsWith(extension)
      ? given
      : given + extension;
  const recipients = exporter.recipients === null ? null : await text('recipients', asLine);
  if (recipients !== null && readAddresses([recipients]).length === 0)
    throw new UserError(`Recipients gives no address for ${quoted(name)}.`);
  return {
    directory: await text('directory', asFileName),
    name,
    recipients,
    subject: asLine(await text('subject', asLine)) || name,
    message: await text('message', (value) => value),
  };
}
