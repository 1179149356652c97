import { redact } from '../../platform/secrets/secret.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import type { DatabaseTarget } from './session.js';

export const CONNECT_SECONDS = 20;

/** Every wait for a datasource goes through it, and so has a time-out, can be cancelled, and fails in users' words. */
export class Watch {
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly target: DatabaseTarget,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** `describe` words the driver's error. */
  async wait<T>(waited: Promise<T>, describe: (error: Error) => string = causeOf): Promise<T> {
    const { target, signal } = this;
    let interrupt = (_error: unknown): void => undefined;
    const interrupted = new Promise<never>((_resolve, reject) => (interrupt = reject));
    const cancel = (): void => interrupt(signal?.reason);
    const silence = `There was no answer for ${counted(target.timeoutSeconds, 'second')}, which is its Time-out.`;
    const timer = setTimeout(() => interrupt(this.refusal(silence)), target.timeoutSeconds * 1000);
    this.timer = timer;
    signal?.addEventListener('abort', cancel);
    if (signal?.aborted) cancel();
    const answered = waited.catch((error: unknown) => {
      throw error instanceof UserError ? error : this.refusal(describe(error as Error));
    });
    try {
      return await Promise.race([answered, interrupted]);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** The wait in hand is making progress. */
  progressed(): void {
    this.timer?.refresh();
  }

  /** The time that the reader takes over an item does not count. */
  async *each<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
    const iterator = items[Symbol.asyncIterator]();
    for (let next = await this.wait(iterator.next()); !next.done; next = await this.wait(iterator.next()))
      yield next.value;
  }

  /** It has no `cause`, since a driver's error may hold its settings. */
  refusal(message: string): UserError {
    const { name, password } = this.target;
    return new UserError(`${name}: ${redact(message, password ? [password.reveal()] : [])}`);
  }
}

/** A failure to reach each of a host's addresses has a code and no message. */
export function causeOf({ message, code, detail }: NodeJS.ErrnoException & { detail?: string }): string {
  const sentences = [message || code, detail].flatMap((text) => (text ? text.replace(/[.\s]*$/, '.') : []));
  return sentences.join(' ');
}
