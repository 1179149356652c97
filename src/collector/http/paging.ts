import LinkHeader from 'http-link-header';
import type { HttpRequest } from '../../datasource/http/request.js';
import { valueAt } from '../../formats/nested/value-at.js';
import type { ReadRequest } from '../../formats/table-reader.js';
import { UserError } from '../../platform/user-error.js';
import { counted, quoted } from '../../platform/wording.js';
import type { Page } from './download.js';
import type { HttpCollectorDefinition } from './http-collector.type.js';

export interface ReadPage extends Page {
  readonly file: ReadRequest;
  readonly records: number;
  /** Of its records. */
  readonly hash: string;
}

/** Follows one request's pages. What would go round in a circle, or on too long, is refused and never cut short. */
export class Pager {
  pages = 0;
  private readonly seen = new Set<string>();

  constructor(
    private readonly collector: HttpCollectorDefinition,
    private readonly warn: (message: string) => void,
  ) {}

  /** The request for the page after this one, if there is one. */
  async after(request: HttpRequest, page: ReadPage): Promise<HttpRequest | undefined> {
    const { paging, pagingParameter, maximumPages } = this.collector;
    const parameter = pagingParameter ?? '';
    this.pages += 1;
    if (paging === 'none') {
      if (nextLink(page))
        this.warn('The reply has a link to a next page, which was not read. Set Paging to Link header.');
      return undefined;
    }
    const isCounted = paging === 'page' || paging === 'offset';
    if (isCounted && page.records > 0 && this.isRepeat(page.hash))
      throw new UserError(
        `Page ${this.pages} has the same records as an earlier one. The server may not know the parameter ${quoted(parameter)}.`,
      );
    // The empty page that ends a count is not one of the source's.
    if (isCounted && page.records === 0) return undefined;
    const step = paging === 'page' ? 1 : page.records;
    const next = isCounted ? String(Number(request.query?.[parameter]) + step) : await this.nextIn(page);
    if (this.pages > maximumPages)
      throw new UserError(`It has more than its Maximum Pages, ${counted(maximumPages, 'page')}.`);
    // Some servers end by giving an empty page the cursor that led to it.
    if (!next || (page.records === 0 && next === request.query?.[parameter])) return undefined;
    if (this.isRepeat(`next ${next}`)) throw new UserError(`Page ${this.pages} leads back to an earlier page.`);
    if (isCounted || paging === 'cursor') return { ...request, query: { [parameter]: next } };
    if (!URL.canParse(next, page.location.href))
      throw new UserError(`Page ${this.pages} gives ${quoted(next)} as the next URL.`);
    return { ...request, url: new URL(next, page.location), query: {} };
  }

  private async nextIn(page: ReadPage): Promise<string | undefined> {
    const { paging, nextPath } = this.collector;
    if (paging === 'linkHeader') return nextLink(page);
    const value = page.size > 0 ? await valueAt(page.file, nextPath ?? '') : '';
    if (value === undefined && this.pages === 1 && page.records > 0)
      this.warn(`The first page has nothing at ${nextPath}, so it is taken to be the only one.`);
    return value;
  }

  private isRepeat(mark: string): boolean {
    return this.seen.size === this.seen.add(mark).size;
  }
}

function nextLink({ headers }: Page): string | undefined {
  const header = headers.get('link');
  if (!header || !/next/i.test(header)) return undefined;
  try {
    return LinkHeader.parse(header).rel('next')[0]?.uri;
  } catch {
    throw new UserError(`The reply's Link header, ${quoted(header)}, cannot be read.`);
  }
}
