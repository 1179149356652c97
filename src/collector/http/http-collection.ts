import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { HttpClient } from '../../datasource/http/http-client.js';
import type { HttpRequest } from '../../datasource/http/request.js';
import type { Ask } from '../../engine/collecting/ask.js';
import type { Asks, Collection, Order } from '../../engine/collecting/collectors.js';
import { BINARY_ROWS } from '../../engine/collecting/row-formats.js';
import type { Stage } from '../../engine/collecting/stage.js';
import type { Model } from '../../engine/model.js';
import { readTable } from '../../formats/read-table.js';
import type { ReadRequest } from '../../formats/table-reader.js';
import type { Settings } from '../../platform/settings.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { bytesIfSmall } from '../file/contents.js';
import { attributeIdsOf, readingOf, refusalOf, type Reading } from '../reading.js';
import { Scratch } from '../scratch.js';
import { download, StatusError, type Page } from './download.js';
import type { HttpCollectorDefinition } from './http-collector.type.js';
import { Pager, type ReadPage } from './paging.js';
import { firstRequest } from './request.js';

const NOT_FOUND = 404;
const MOST_WARNINGS = 20;

/** Services leave out what is null, and add fields as they grow. */
export function replyReadingOf(
  collector: HttpCollectorDefinition,
  model: Model,
  settings: Settings,
  { headers }: Page,
): Reading {
  const reading = readingOf(collector, model, settings, true);
  const type = headers.get('content-type') ?? '';
  const stated = /charset="?([\w-]+)/i.exec(type)?.[1] ?? (/json/i.test(type) ? 'UTF-8' : undefined);
  const { replyType, encoding } = collector;
  return {
    ...reading,
    options: { ...reading.options, encoding: encoding ?? stated },
    format: replyType === 'automatic' ? undefined : replyType === 'csv' ? 'delimited' : replyType,
    ignoresOtherColumns: true,
    loadsOnce: true,
  };
}

/** The refusal without the password, which a server may echo. */
export function redacted(client: HttpClient, { message, details }: UserError): UserError {
  return new UserError(
    client.redact(message),
    details.map((detail) => client.redact(detail)),
  );
}

/** An HTTP Collector's part in one recordset. */
export class HttpCollection implements Collection {
  private readonly collector: HttpCollectorDefinition;
  private readonly scratch: Scratch;
  private readonly warnings = new Set<string>();
  private readonly filled = new Set<number>();
  private readonly counts = { pages: 0, records: 0 };
  /** Where the first page had its records. An empty one does not show it. */
  private recordPath: string | undefined;

  constructor(
    private readonly order: Order,
    private readonly settings: Settings,
    private readonly client: HttpClient,
  ) {
    this.collector = order.collector as HttpCollectorDefinition;
    this.scratch = new Scratch(settings);
  }

  urlOf(pieces: Ask['pieces']): string {
    return this.client.shownUrl({ ...firstRequest(this.collector, pieces), query: {} });
  }

  async fill(stage: Stage, asks: Asks): Promise<void> {
    const path = join(await this.scratch.folder(), randomUUID());
    for (let ask = await asks.next(); ask; ask = await asks.next()) {
      await this.readPages(stage, ask, path).catch((error: unknown) => {
        throw error instanceof UserError ? redacted(this.client, refusalOf(this.collector, error)) : error;
      });
    }
  }

  async complete(): Promise<void> {
    const { pages, records } = this.counts;
    for (const { name } of this.collector.attributes.filter(({ id }) => records > 0 && !this.filled.has(id)))
      this.warnings.add(`No record had ${name}, so it is null throughout.`);
    await this.log('info', `Read ${counted(records, 'record')} from ${counted(pages, 'page')}.`);
    for (const warning of this.warnings) await this.log('warning', warning);
  }

  close(): Promise<void> {
    return this.scratch.remove();
  }

  private async readPages(stage: Stage, { pieces, part }: Ask, path: string): Promise<void> {
    const { collector, client, order } = this;
    const { timeoutSeconds, retries } = collector;
    const options = {
      timeoutSeconds,
      retries,
      signal: order.tracker.signal,
      onRetry: (text: string): Promise<void> => this.log('info', text),
    };
    const pager = new Pager(collector, (message) => this.warn(message));
    for (let request: HttpRequest | undefined = firstRequest(collector, pieces); request;) {
      const page = await download(client, request, options, path).catch((error: unknown) => {
        // Asked for one record's own match, "not found" is an answer.
        if (error instanceof StatusError && error.status === NOT_FOUND && part && !order.isPulled && pager.pages === 0)
          return null;
        throw error;
      });
      if (!page) return;
      const reading = replyReadingOf(collector, order.model, this.settings, page);
      const file = {
        ...reading,
        options: { ...reading.options, recordPath: reading.options.recordPath ?? this.recordPath },
        ...{ path, content: await bytesIfSmall(path, page.size), signal: options.signal },
        fileName: `the reply from ${client.shownUrl(request)}`,
      };
      request = await pager.after(request, { ...page, file, ...(await this.load(stage, page, file, part)) });
    }
  }

  private async load(
    stage: Stage,
    page: Page,
    file: ReadRequest,
    part?: number,
  ): Promise<Pick<ReadPage, 'records' | 'hash'>> {
    this.counts.pages += 1;
    if (page.size === 0) return { records: 0, hash: '' };
    const hash = createHash('sha256');
    const { records, found, warnings, loaded } = await readTable(file, async (load) => {
      const hashed = async function* (): AsyncIterable<Buffer> {
        for await (const rows of load.rows) yield (hash.update(rows), rows);
      };
      await stage.add({
        lead: '_line',
        attributeIds: attributeIdsOf(load),
        part,
        format: BINARY_ROWS,
        chunks: hashed(),
      });
      return attributeIdsOf(load);
    });
    if (records > 0) {
      this.recordPath ??= found.recordPath;
      for (const id of loaded) this.filled.add(id);
    }
    for (const warning of warnings) this.warn(warning);
    this.counts.records += records;
    return { records, hash: hash.digest('hex') };
  }

  private warn(message: string): void {
    if (this.warnings.size < MOST_WARNINGS) this.warnings.add(message);
  }

  private log(level: 'info' | 'warning', message: string): Promise<void> {
    const { name } = this.collector;
    return this.order.tracker.log(level, `${name}: ${this.client.redact(message)}`, { tableName: name });
  }
}
