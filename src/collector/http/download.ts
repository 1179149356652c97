import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { NoReplyError, type HttpClient, type Reply, type SendOptions } from '../../datasource/http/http-client.js';
import type { HttpRequest } from '../../datasource/http/request.js';
import { sizeInWords } from '../../platform/files/receive-file.js';
import { UserError } from '../../platform/user-error.js';

const MOST_REPLY_BYTES = 2 * 1024 ** 3;
const QUOTED_BYTES = 300;

export interface Page extends Pick<Reply, 'headers' | 'location'> {
  readonly size: number;
}

/** The server answered with a status that is no success. */
export class StatusError extends UserError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Writes a reply to `path`, whole. One that breaks off is asked for again. */
export async function download(
  client: HttpClient,
  request: HttpRequest,
  options: SendOptions,
  path: string,
): Promise<Page> {
  for (let retried = 0; ; retried++) {
    const reply = await client.send(request, { ...options, repeatable: true });
    const { status, headers, location } = reply;
    if (!reply.ok) {
      const words = (await reply.text(QUOTED_BYTES)).replace(/\s+/g, ' ').trim();
      throw new StatusError(
        `${client.shownUrl(request)} answered with status ${status}${words ? `: ${words}` : '.'}`,
        status,
      );
    }
    let size = 0;
    const withinLimit = async function* (): AsyncIterable<Uint8Array> {
      for await (const bytes of reply.body) {
        if ((size += bytes.length) > MOST_REPLY_BYTES)
          throw new UserError(
            `The reply from ${client.shownUrl(request)} is larger than the limit of ${sizeInWords(MOST_REPLY_BYTES)}.`,
          );
        yield bytes;
      }
    };
    try {
      await pipeline(withinLimit, createWriteStream(path, { mode: 0o600 }));
      return { headers, location, size };
    } catch (error) {
      if (!(error instanceof NoReplyError) || retried >= options.retries) throw error;
      await options.onRetry?.(`${error.message} Trying again.`);
    }
  }
}
