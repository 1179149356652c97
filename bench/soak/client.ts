import { randomUUID } from 'node:crypto';
import { PATIENCE_MS, until } from './patience.js';
import type { Site } from './site.js';

export interface Activity {
  readonly id: number;
  readonly kind: string;
  readonly title: string;
  readonly status: string;
  readonly by: string;
  readonly askedAt: string;
  readonly startedAt: string | null;
  readonly finishedAt: string | null;
}

export interface Report extends Activity {
  readonly failure: { readonly message: string } | null;
  readonly recordsets: readonly { readonly id: number; readonly table: string; readonly status: string }[];
}

export type Values = Readonly<Record<string, string>>;

/** How a read is refused when an attribute is deleted under it. */
const OVERTAKEN = 'changed at the moment that it was read. Try again.';

/** A reply of 4xx. */
class Refusal extends Error {
  constructor(
    request: string,
    readonly reply: string,
  ) {
    super(`${request}: ${reply}`);
  }
}

/** Work that has already failed, as when its request is repeated, is an error that names it. */
function failedActivity(error: unknown): { id: number } {
  const id = error instanceof Refusal && (JSON.parse(error.reply) as { error: { activity?: number } }).error.activity;
  if (!id) throw error;
  return { id };
}

/** For the refusals that a user must expect beside other users. Any other ends the soak. */
export function unlessRefused<T>(request: Promise<T>, expected: RegExp): Promise<T | null> {
  return request.catch((error: unknown) => {
    if (error instanceof Refusal && expected.test(error.message)) return null;
    throw error;
  });
}

/** Repeats each request under one Idempotency-Key until a portal gives a definite answer, so no outcome is in doubt. */
export class Client {
  requests = 0;
  repeats = 0;

  constructor(private readonly site: Site) {}

  async text(method: string, path: string, body?: object): Promise<string> {
    const headers = { Authorization: `Bearer ${this.site.token}`, 'Idempotency-Key': randomUUID() };
    const request = { method, headers, body: body instanceof FormData ? body : JSON.stringify(body) };
    let turn = this.requests++;
    const { status, text } = await until(`an answer to ${method} ${path}`, async () => {
      const addresses = this.site.portals.flatMap(({ address }) => address ?? []);
      if (addresses.length === 0) return undefined;
      const url = `${addresses[turn++ % addresses.length]}/api${path}`;
      const reply = await fetch(url, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) })
        .then(async (response) => ({ status: response.status, text: await response.text() }))
        .catch(() => undefined);
      if (reply && reply.status < 500 && !reply.text.includes(OVERTAKEN)) return reply;
      this.repeats += 1;
      return undefined;
    });
    if (status >= 400) throw new Refusal(`${method} ${path}`, text);
    return text;
  }

  async send<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    return JSON.parse(await this.text(method, path, body)) as Reply;
  }

  /** Queues a run, an import or a plan, and waits for its end. */
  async work(path: string, body?: object): Promise<Report> {
    const { id } = await this.send<Activity>('POST', path, body).catch(failedActivity);
    return until(`activity ${id} to end`, async () => {
      const report = await this.send<Report>('GET', `/activities/${id}?wait=5`);
      return report.finishedAt !== null && report;
    });
  }

  records(table: string): Promise<Values[]> {
    return this.send('GET', `/tables/${table}/download?format=json`);
  }

  /** Every page of a list. */
  async list<Item>(path: string, key: string): Promise<Item[]> {
    const items: Item[] = [];
    for (let before = ''; ;) {
      const page = await this.send<Record<string, Item[]> & { next: number | null }>(
        'GET',
        `${path}?limit=1000${before}`,
      );
      items.push(...(page[key] ?? []));
      if (page.next === null) return items;
      before = `&before=${page.next}`;
    }
  }
}
