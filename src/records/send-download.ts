import type { Response } from 'express';

/** A download may hold a database connection, which a client that has stopped reading must give back. */
const STALLED_MS = 5 * 60_000;
const NOT_IN_FILE_NAMES = /[\\/:*?"<>|\p{Cc}]/gu;
const CLIENT_LEFT: unknown[] = ['ERR_STREAM_PREMATURE_CLOSE', 'ERR_STREAM_UNABLE_TO_PIPE'];

/** Answers with a file to save, which `write` streams to the response. */
export async function sendDownload(
  response: Response,
  fileName: string,
  mediaType: string,
  write: () => Promise<void>,
): Promise<void> {
  response.attachment(fileName.replace(NOT_IN_FILE_NAMES, '_')).type(mediaType);
  response.setTimeout(STALLED_MS, () => response.destroy());
  try {
    await write();
  } catch (error) {
    if (!CLIENT_LEFT.includes((error as NodeJS.ErrnoException).code)) throw error;
  }
}
