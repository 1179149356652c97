import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';

const START_BYTES = 512;
const TAR_MARK_AT = 257;

const UNREAD = [
  ['\xd0\xcf\x11\xe0', 'an Excel 97 workbook, a workbook with a password, or another Office file'],
  ['%PDF-', 'a PDF document'],
  ['\x89PNG', 'an image'],
  ['\xff\xd8\xff', 'an image'],
  ['7z\xbc\xaf', 'a 7-Zip archive'],
  ['Rar!\x1a', 'a RAR archive'],
] as const;

export type Signature = 'zip' | 'gzip' | 'tar' | 'text' | { readonly unread: string };

interface FileOnHand {
  readonly path: string;
  readonly content?: Buffer;
}

export async function startOf({ path, content }: FileOnHand, bytes: number): Promise<Buffer> {
  return content?.subarray(0, bytes) ?? buffer(createReadStream(path, { end: bytes - 1 }));
}

/** What a file is, by its first bytes: a name's ending proves nothing. */
export async function signatureOf(file: FileOnHand): Promise<Signature> {
  const start = (await startOf(file, START_BYTES)).toString('latin1');
  if (start.startsWith('PK\x03\x04') || start.startsWith('PK\x05\x06')) return 'zip';
  if (start.startsWith('\x1f\x8b')) return 'gzip';
  if (start.startsWith('ustar\0', TAR_MARK_AT) || start.startsWith('ustar  \0', TAR_MARK_AT)) return 'tar';
  const unread = UNREAD.find(([signature]) => start.startsWith(signature))?.[1];
  return unread ? { unread } : 'text';
}
