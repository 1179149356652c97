import { setTimeout as sleep } from 'node:timers/promises';
import { redact } from '../../platform/secrets/secret.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { requireAllowed } from './allowed-hosts.js';
import {
  addressOf,
  outgoing,
  secretsOf,
  withoutCredentials,
  type HttpRequest,
  type HttpTarget,
  type Outgoing,
} from './request.js';
import { isRepeatable, MAX_WAIT_SECONDS, mayRetryStatus, waitMilliseconds, wasNeverSent } from './retrying.js';

/** `fetch` itself gives up after this long. */
export const MAX_TIMEOUT_SECONDS = 300;

const MAX_REDIRECTS = 10;

export interface SendOptions {
  /** How long the server may stay silent, before its reply or within it. */
  readonly timeoutSeconds: number;
  readonly retries: number;
  /** Sending it twice does no harm, whatever its method: a search by POST, say. */
  readonly repeatable?: boolean;
  readonly signal?: AbortSignal;
  onRetry?(message: string): unknown;
}

/** Whatever its status. Read its body or its text, which frees the connection. */
export interface Reply {
  readonly status: number;
  /** Its status is 200 to 299. */
  readonly ok: boolean;
  readonly headers: Headers;
  /** Where it came from, after any redirects, for resolving its links. It may hold credentials: never show it. */
  readonly location: URL;
  /** Decompressed, and as the server wrote it: pass what is shown or stored through `HttpClient.redact`. */
  readonly body: AsyncIterable<Uint8Array>;
  /** Up to that many bytes of it, without secrets. The rest is dropped. */
  text(mostBytes: number): Promise<string>;
}

/** The server could not be reached, or did not answer to the end. */
export class NoReplyError extends UserError {
  constructor(
    message: string,
    readonly mayHaveArrived: boolean,
  ) {
    super(message);
  }
}

/** Sends requests for one datasource. */
export class HttpClient {
  /** The ways in which its password may be echoed. */
  readonly #secrets: readonly string[];

  constructor(private readonly target: HttpTarget) {
    this.#secrets = secretsOf(target);
  }

  /** The request's address as `_url` and messages show it, with `%PASSWORD%` left as it is written. */
  shownUrl(request: HttpRequest): string {
    return this.redact(addressOf(this.target, request).href);
  }

  redact(text: string): string {
    return redact(text, this.#secrets);
  }

  async send(request: HttpRequest, options: SendOptions): Promise<Reply> {
    try {
      let next = outgoing(this.target, request);
      for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        requireAllowed(next.url, this.target.allowedHosts);
        if (next.url.origin !== new URL(this.target.baseUrl).origin) next = withoutCredentials(next, this.#secrets);
        const reply = await this.sendWithRetries(next, options);
        const redirected = redirectOf(next, reply);
        if (!redirected) return reply;
        await reply.text(0);
        next = redirected;
      }
      throw new UserError(`The server redirected more than ${MAX_REDIRECTS} times.`);
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof NoReplyError) throw error;
      throw new UserError(`${this.target.name}: ${this.redact(error.message)}`);
    }
  }

  private async sendWithRetries(request: Outgoing, options: SendOptions): Promise<Reply> {
    const repeatable = options.repeatable === true || isRepeatable(request);
    for (let retried = 0; ; retried++) {
      const isLast = retried >= options.retries;
      const reply = await this.sendOnce(request, options).catch((error: unknown) => {
        if (isLast || !(error instanceof NoReplyError) || (error.mayHaveArrived && !repeatable)) throw error;
        return error;
      });
      const failed = reply instanceof NoReplyError;
      const wait = waitMilliseconds(retried, failed ? null : reply.headers.get('retry-after'));
      if (!failed) {
        if (isLast || !mayRetryStatus(reply.status, repeatable) || wait > MAX_WAIT_SECONDS * 1000) return reply;
        await reply.text(0);
      }
      const cause = failed ? reply.message : `${this.target.name}: The server answered ${reply.status}.`;
      await options.onRetry?.(`${cause} Trying again in ${counted(Math.ceil(wait / 1000), 'second')}.`);
      await sleep(wait, undefined, { signal: options.signal });
    }
  }

  private async sendOnce(
    { url, method, headers, body }: Outgoing,
    { timeoutSeconds, signal }: SendOptions,
  ): Promise<Reply> {
    const stopper = new AbortController();
    const stop = (): void => stopper.abort();
    const waitFor = async <T>(answer: () => Promise<T>): Promise<T> => {
      signal?.throwIfAborted();
      const timer = setTimeout(stop, timeoutSeconds * 1000);
      signal?.addEventListener('abort', stop);
      try {
        return await answer();
      } catch (error) {
        signal?.throwIfAborted();
        const cause = stopper.signal.aborted
          ? `it was silent for ${counted(timeoutSeconds, 'second')}`
          : causeOf(error);
        throw new NoReplyError(
          this.redact(`${this.target.name}: No reply from ${url.host}: ${cause}.`),
          !wasNeverSent(error),
        );
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener('abort', stop);
      }
    };
    const response = await waitFor(() =>
      fetch(url, { method, headers, body, redirect: 'manual', signal: stopper.signal }),
    );
    const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
    async function* chunks(): AsyncGenerator<Uint8Array> {
      try {
        while (reader) {
          const { done, value } = await waitFor(() => reader.read());
          if (done) return;
          yield value;
        }
      } finally {
        stop();
      }
    }
    const { status, ok } = response;
    const text = (mostBytes: number): Promise<string> =>
      mostBytes === 0 ? Promise.resolve('').finally(stop) : this.textOf(chunks(), response.headers, mostBytes);
    return { status, ok, headers: response.headers, location: url, body: chunks(), text };
  }

  private async textOf(chunks: AsyncIterable<Uint8Array>, headers: Headers, mostBytes: number): Promise<string> {
    // It reads on a little, so that the cut cannot leave the start of a secret.
    const margin = Math.max(0, ...this.#secrets.map((secret) => Buffer.byteLength(secret)));
    const parts: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of chunks) {
      parts.push(chunk);
      if ((size += chunk.length) > mostBytes + 2 * margin) break;
    }
    const { default: iconv } = await import('iconv-lite');
    const charset = /charset="?([\w-]+)/i.exec(headers.get('content-type') ?? '')?.[1] ?? 'utf-8';
    const text = this.redact(iconv.decode(Buffer.concat(parts), iconv.encodingExists(charset) ? charset : 'utf-8'));
    return (size > mostBytes + 2 * margin ? text.slice(0, text.length - margin) : text).slice(0, mostBytes);
  }
}

/**
 * Browsers turn a POST that meets 301 or 302 into a GET. That would lose an export's record and call it a success, so
 * such a reply is the last.
 */
function redirectOf(request: Outgoing, { status, headers }: Reply): Outgoing | undefined {
  const location = headers.get('location');
  const follows = [303, 307, 308].includes(status) || ([301, 302].includes(status) && request.method !== 'POST');
  if (!follows || location === null || !URL.canParse(location, request.url.href)) return undefined;
  const url = new URL(location, request.url);
  if (status !== 303) return { ...request, url };
  const kept = new Headers([...request.headers].filter(([name]) => name !== 'content-type'));
  return { ...request, url, method: 'GET', headers: kept, body: undefined };
}

function causeOf(error: unknown): string {
  const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return message || (code ?? 'the connection failed');
}
