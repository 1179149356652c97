import { mkdir } from 'node:fs/promises';
import type { Request, Response } from 'express';
import multer from 'multer';
import { UserError } from '../platform/user-error.js';

export const MAX_UPLOAD_BYTES = 2 * 1024 ** 3;
export const TOO_LARGE = 'The file is larger than 2 GB, which is the most that can be uploaded.';

/** Room for the form's own lines around the file. */
const ENVELOPE_BYTES = 64 * 1024;

export interface Upload {
  readonly path: string;
  readonly fileName: string;
}

/** Streams the form's one file into `folder`, under a random name. multer removes what a failed upload has stored. */
export async function receiveFile(request: Request, response: Response, folder: string): Promise<Upload> {
  if (Number(request.get('Content-Length')) > MAX_UPLOAD_BYTES + ENVELOPE_BYTES) throw new UserError(TOO_LARGE);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const limits = { fileSize: MAX_UPLOAD_BYTES, files: 1, fields: 0 };
  const receive = multer({ dest: folder, defParamCharset: 'utf8', limits }).single('file');
  // multer would wait for ever on a request that closed before it was listening.
  const error = request.socket.destroyed
    ? new Error('Request closed')
    : await new Promise<unknown>((resolve) => void receive(request, response, resolve));
  if (error) throw refusalOf(error as NodeJS.ErrnoException);
  if (!request.file) throw new UserError('Choose a file to import.');
  return { path: request.file.path, fileName: request.file.originalname.replace(/\p{Cc}/gu, ' ') };
}

function refusalOf(error: NodeJS.ErrnoException): Error {
  if (error.code === 'LIMIT_FILE_SIZE') return new UserError(TOO_LARGE);
  if (error.code === 'ENOSPC') return new UserError("The server's disk is full, so the file was not uploaded.");
  if (error.syscall) return error;
  return new UserError('The upload did not arrive as one whole file. Nothing was imported: try again.');
}
