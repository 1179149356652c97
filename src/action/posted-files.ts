import { createReadStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Request, Response } from 'express';
import multer from 'multer';
import type { Arrival } from '../files/uploading.service.js';
import { tooLarge } from '../platform/files/receive-file.js';
import { UserError } from '../platform/user-error.js';
import { counted } from '../platform/wording.js';
import { MOST_FILES } from './actions.service.js';

/** As for any other form. */
const MOST_FIELDS = 10_000;

/** Reads a multipart form into the request's body. Its files wait in a folder of their own while `work` lasts. */
export async function withPostedFiles<T>(
  request: Request,
  response: Response,
  mostBytes: number,
  work: (files: Arrival[]) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'millrace-action-'));
  try {
    const limits = { fileSize: mostBytes, files: MOST_FILES, fields: MOST_FIELDS, fieldSize: 100_000 };
    const receive = multer({ dest: folder, defParamCharset: 'utf8', limits }).array('files');
    // multer would wait for ever on a request that closed before it was listening.
    const error = request.socket.destroyed
      ? new Error('Request closed')
      : await new Promise<unknown>((resolve) => void receive(request, response, resolve));
    if (error) throw refusalOf(error as NodeJS.ErrnoException, mostBytes);
    const files = Array.isArray(request.files) ? request.files : [];
    return await work(
      files.map(({ path, originalname }) => async (store, key) => ({
        file: await store.put(key, createReadStream(path)),
        fileName: originalname.replace(/\p{Cc}/gu, ' '),
      })),
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function refusalOf(error: NodeJS.ErrnoException, mostBytes: number): Error {
  if (error.code === 'LIMIT_FILE_SIZE') return new UserError(tooLarge(mostBytes));
  if (error.code === 'LIMIT_FILE_COUNT') return new UserError(`An action takes up to ${counted(MOST_FILES, 'file')}.`);
  if (error.code === 'LIMIT_FIELD_VALUE') return new UserError('An answer is too long.');
  return error.syscall ? error : new UserError('The form did not arrive whole. Nothing was done: try again.');
}
