import type { Request, Response } from 'express';
import multer, { MulterError } from 'multer';
import { UserError } from '../platform/user-error.js';
import { decodeModelFile } from './parse.js';
import type { ModelFile } from './plans.service.js';

/** A model of 1,000 tables of ten attributes takes about one. */
const MOST_MEGABYTES = 10;

const receive = multer({
  defParamCharset: 'utf8',
  limits: { fileSize: MOST_MEGABYTES * 2 ** 20, files: 1, fields: 2 },
}).single('file');

/** Reads the form's file, and leaves its other fields in the request's body. */
export async function receiveModelFile(request: Request, response: Response): Promise<ModelFile> {
  const error = await new Promise<unknown>((resolve) => void receive(request, response, resolve));
  if (error instanceof MulterError && error.code === 'LIMIT_FILE_SIZE') {
    throw new UserError(`The file is larger than ${MOST_MEGABYTES} MB. Split it, or apply it from the command line.`);
  }
  if (error) throw new UserError('The upload did not arrive as one whole file. Nothing was changed: try again.');
  if (!request.file) throw new UserError('Choose a model file.');
  const name = request.file.originalname;
  return { name, text: decodeModelFile(request.file.buffer, name) };
}
