import type { Request, Response } from 'express';
import multer, { type StorageEngine } from 'multer';
import { UserError } from '../user-error.js';
import { formatCount } from '../wording.js';
import type { FileStore, StoredFile } from './file-store.js';

/** Room for the form's own lines around the file. */
const ENVELOPE_BYTES = 64 * 1024;

export interface Received {
  readonly file: StoredFile;
  readonly fileName: string;
}

export function sizeInWords(bytes: number): string {
  const units = ['bytes', 'KB', 'MB', 'GB'];
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), units.length - 1);
  return `${formatCount(Math.round((bytes / 1024 ** power) * 10) / 10)} ${units[power]}`;
}

export function tooLarge(mostBytes: number): string {
  return `The file is larger than ${sizeInWords(mostBytes)}, the Maximum Upload Size in the System Configuration.`;
}

/** Streams the form's one file into the store. An upload that fails leaves nothing there. */
export async function receiveFile(
  request: Request,
  response: Response,
  store: FileStore,
  key: string,
  mostBytes: number,
): Promise<Received> {
  if (Number(request.get('Content-Length')) > mostBytes + ENVELOPE_BYTES) throw new UserError(tooLarge(mostBytes));
  const failed = new AbortController();
  let putting: Promise<StoredFile> | undefined;
  const storage: StorageEngine = {
    _handleFile: (_request, { stream }, done) => {
      putting = store.put(key, stream, failed.signal);
      putting.then(({ size }) => done(null, { size }), done);
    },
    _removeFile: (_request, _file, done) => done(null),
  };
  const limits = { fileSize: mostBytes, files: 1, fields: 0 };
  const receive = multer({ storage, defParamCharset: 'utf8', limits }).single('file');
  // multer would wait for ever on a request that closed before it was listening.
  const error = request.socket.destroyed
    ? new Error('Request closed')
    : await new Promise<unknown>((resolve) => void receive(request, response, resolve));
  if (error) {
    failed.abort();
    const stored = await putting?.catch(() => undefined);
    if (stored) await store.remove(stored.key);
    throw refusalOf(error as NodeJS.ErrnoException, mostBytes);
  }
  if (!request.file || !putting) throw new UserError('Choose a file.');
  return { file: await putting, fileName: request.file.originalname.replace(/\p{Cc}/gu, ' ') };
}

function refusalOf(error: NodeJS.ErrnoException, mostBytes: number): Error {
  if (error.code === 'LIMIT_FILE_SIZE') return new UserError(tooLarge(mostBytes));
  if (error instanceof UserError || error.syscall) return error;
  return new UserError('The upload did not arrive as one whole file. Nothing was kept: try again.');
}
