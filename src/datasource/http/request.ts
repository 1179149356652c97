import type { Secret } from '../../platform/secrets/secret.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import { ESCAPES, fill, usesCredentials, type Credentials, type Filled } from './fill.js';

export type Authentication = 'basic' | 'bearer' | 'none';

export interface HttpTarget {
  /** The datasource's, for messages. */
  readonly name: string;
  readonly baseUrl: string;
  readonly userName: string | null;
  readonly password: Secret | null;
  readonly authentication: Authentication;
  readonly allowedHosts: readonly string[];
}

export const BODY_TYPES = {
  json: { label: 'JSON', contentType: 'application/json' },
  xml: { label: 'XML', contentType: 'application/xml; charset=utf-8' },
  form: { label: 'Form', contentType: 'application/x-www-form-urlencoded' },
  text: { label: 'Text', contentType: 'text/plain; charset=utf-8' },
} as const;

export type BodyType = keyof typeof BODY_TYPES;

export interface HttpRequest {
  readonly method: string;
  /** It follows the Base URL. Or it is an address that the server gave, such as the next page's. */
  readonly url: Filled | URL;
  /** Set on the address, for paging. */
  readonly query?: Readonly<Record<string, string>>;
  /** `Name: value`, one a line. */
  readonly headers?: Filled;
  readonly body?: Filled;
  readonly bodyType?: BodyType;
}

/** A request as it goes out. */
export interface Outgoing {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body: string | undefined;
  readonly bodyHasCredentials: boolean;
}

/** Any other may be a key that its author meant for the datasource alone. */
const HARMLESS_HEADERS = ['accept', 'accept-language', 'content-type', 'user-agent'];

/** As it would go to the datasource's own origin. */
export function outgoing(target: HttpTarget, request: HttpRequest): Outgoing {
  const credentials = { userName: target.userName ?? '', password: target.password?.reveal() ?? '' };
  const { method, body = [], bodyType = 'json' } = request;
  const headers = headersOf(request.headers ?? [], credentials);
  const defaults = {
    'user-agent': 'Millrace',
    authorization: authorizationOf(target, credentials),
    'content-type': body.length > 0 ? BODY_TYPES[bodyType].contentType : undefined,
  };
  for (const [name, value] of Object.entries(defaults)) if (value && !headers.has(name)) headers.set(name, value);
  if (body.length > 0 && ['GET', 'HEAD'].includes(method))
    throw new UserError(`A ${method} request cannot have a body.`);
  return {
    method,
    url: addressOf(target, request, credentials),
    headers,
    body: body.length > 0 ? fill(body, bodyType, credentials) : undefined,
    bodyHasCredentials: usesCredentials(body),
  };
}

/** The request as another origin may have it. */
export function withoutCredentials(request: Outgoing, secrets: readonly string[]): Outgoing {
  const { url, headers, body, bodyHasCredentials } = request;
  if ((body !== undefined && bodyHasCredentials) || secrets.some((secret) => url.href.includes(secret)))
    throw new UserError(
      'The server points to another address, which would be sent the credentials. It was not followed.',
    );
  return { ...request, headers: new Headers([...headers].filter(([name]) => HARMLESS_HEADERS.includes(name))) };
}

/** Each way in which the password is written in a request. */
export function secretsOf({ userName, password }: HttpTarget): string[] {
  if (!password) return [];
  const text = password.reveal();
  const escaped = Object.values(ESCAPES).map((escape) => escape(text));
  return [...new Set([...escaped, basicToken({ userName: userName ?? '', password: text })])];
}

/** Without `credentials` it is safe to show. */
export function addressOf({ baseUrl }: HttpTarget, { url, query = {} }: HttpRequest, credentials?: Credentials): URL {
  const address = url instanceof URL ? new URL(url) : below(baseUrl, url, credentials);
  for (const [name, value] of Object.entries(query)) address.searchParams.set(name, value);
  return address;
}

function below(baseUrl: string, url: Filled, credentials: Credentials | undefined): URL {
  const text = fill(url, 'url', credentials).trim();
  // However the dots are escaped, they lead to another path.
  if (/(^|\/)(\.|%2e){1,2}(\/|$)/i.test(text.replace(/[?#].*/s, '')))
    throw new UserError(`The URL ${quoted(fill(url, 'url'))} has . or .. as a part of its path.`);
  const whole = /^https?:\/\//i.test(text)
    ? text
    : /^(\?|$)/.test(text)
      ? baseUrl + text
      : `${baseUrl.replace(/\/$/, '')}/${text.replace(/^\//, '')}`;
  if (!URL.canParse(whole) || new URL(whole).origin !== new URL(baseUrl).origin)
    throw new UserError(
      `The URL ${quoted(fill(url, 'url'))} is not on the datasource's server, ${new URL(baseUrl).origin}.`,
    );
  return new URL(whole);
}

function headersOf(filled: Filled, credentials: Credentials): Headers {
  const headers = new Headers();
  const shown = fill(filled, 'header').split('\n');
  fill(filled, 'header', credentials)
    .split('\n')
    .forEach((line, index) => {
      if (line.trim() === '') return;
      const [, name, value = ''] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(line) ?? [];
      if (!name) throw new UserError(`The header ${quoted(shown[index] ?? '')} must be written as Name: value.`);
      headers.append(name, asBytes(ESCAPES.header(value)));
    });
  return headers;
}

/** A header is bytes, which `fetch` takes one to a character. */
function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function authorizationOf({ authentication }: HttpTarget, credentials: Credentials): string | undefined {
  if (authentication === 'none' || credentials.userName + credentials.password === '') return undefined;
  return authentication === 'basic' ? `Basic ${basicToken(credentials)}` : `Bearer ${asBytes(credentials.password)}`;
}

function basicToken({ userName, password }: Credentials): string {
  return Buffer.from(`${userName}:${password}`).toString('base64');
}
