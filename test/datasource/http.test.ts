import { gzipSync } from 'node:zlib';
import { beforeEach, expect, test } from 'vitest';
import { requireAllowed } from '../../src/datasource/http/allowed-hosts.js';
import { HttpClient } from '../../src/datasource/http/http-client.js';
import { waitMilliseconds } from '../../src/datasource/http/retrying.js';
import { Secret } from '../../src/platform/secrets/secret.js';
import { httpServer } from './servers.js';

const [own, other, barred] = [await httpServer(), await httpServer(), await httpServer()];
const PASSWORD = 'p&ss "Marker"';

const client = (changes = {}) =>
  new HttpClient({
    ...{ name: 'Api', baseUrl: `${own.url}/v1/`, userName: 'ann', password: new Secret(PASSWORD) },
    ...{ authentication: 'basic', allowedHosts: [own.host, other.host], ...changes },
  });
const send = (request = {}, options = {}, changes = {}) =>
  client(changes).send({ method: 'GET', url: [], ...request }, { timeoutSeconds: 30, retries: 0, ...options });
const redirect = (status: number, to: (url: string) => string) => {
  own.answer = ({ url }, response) =>
    url === '/done' ? response.end('done') : response.writeHead(status, { location: to(url) }).end();
};

beforeEach(() => {
  for (const server of [own, other, barred]) server.received.length = 0;
  own.answer = (_request, response) => response.end('ok');
});

test('an entry allows a host, its sub-domains, or one port', () => {
  const entries = ['api.example.com', '*.example.org', 'example.net:443', '[::1]', '10.0.0.5:8080'];
  const allows = (address: string) => {
    try {
      requireAllowed(new URL(address), entries);
      return true;
    } catch {
      return false;
    }
  };
  const good = [
    'http://API.example.com:81',
    'https://a.b.example.org',
    'https://example.net',
    'http://[::1]:9',
    'http://10.0.0.5:8080',
  ];
  const bad = [
    'http://example.com',
    'http://example.org',
    'http://badexample.org',
    'http://example.net',
    'http://10.0.0.5',
    'ftp://api.example.com',
  ];
  expect([good.filter(allows), bad.filter(allows)]).toEqual([good, []]);
});

test('only allowed hosts are reached, also after a redirect', async () => {
  await expect(send({}, {}, { allowedHosts: [] })).rejects.toThrow(`Api: ${own.host} is not among the Allowed Hosts`);
  expect(own.received).toEqual([]);
  redirect(302, () => barred.url);
  await expect(send()).rejects.toThrow(`${barred.host} is not among the Allowed Hosts`);
  expect(barred.received).toEqual([]);
  redirect(302, (url) => url);
  await expect(send()).rejects.toThrow('redirected more than 10 times');
});

test("a URL stays on the datasource's server, whatever its values", async () => {
  await send({ url: ['/a/', { text: 'b/../c?d' }], query: { page: '2' } });
  await send({ url: ['?x=1'] });
  expect(own.received.map(({ url }) => url)).toEqual(['/v1/a/b%2F..%2Fc%3Fd?page=2', '/v1/?x=1']);
  await expect(send({ url: ['a/', { text: '..' }, '/b'] })).rejects.toThrow('has . or ..');
  await expect(send({ url: [`${other.url}/%PASSWORD%`] })).rejects.toThrow("is not on the datasource's server");
  expect(other.received).toEqual([]);
});

test('credentials never go to another origin', async () => {
  const headers = ['X-Key: %PASSWORD%\nAccept: text/csv'];
  redirect(307, () => `${other.url}/there`);
  await send({ headers });
  await send({ headers, url: new URL(`${other.url}/next`) });
  expect(other.received.map(({ headers: got }) => [got.accept, got.authorization, got['x-key']])).toEqual([
    ['text/csv', undefined, undefined],
    ['text/csv', undefined, undefined],
  ]);
  await expect(send({ method: 'POST', body: ['"%PASSWORD%"'] })).rejects.toThrow('would be sent the credentials');
  redirect(302, (url) => other.url + url);
  await expect(send({ url: ['?key=%PASSWORD%'] })).rejects.toThrow('would be sent the credentials');
  expect(other.received).toHaveLength(2);
});

test('a POST is never turned into a GET unless the server has taken it', async () => {
  const post = async (status: number) => {
    redirect(status, () => '/done');
    const reply = await send({ method: 'POST', body: ['1'] });
    return [reply.status, own.received.at(-1)?.method, own.received.at(-1)?.body];
  };
  expect([await post(302), await post(303), await post(308)]).toEqual([
    [302, 'POST', '1'],
    [200, 'GET', ''],
    [200, 'POST', '1'],
  ]);
});

test('Authentication says how the password is sent', async () => {
  for (const authentication of ['bearer', 'none']) await send({}, {}, { authentication });
  await send({ headers: ['authorization: Token %PASSWORD%'] });
  expect(own.received.map(({ headers }) => headers.authorization)).toEqual([
    `Bearer ${PASSWORD}`,
    undefined,
    `Token ${PASSWORD}`,
  ]);
  await expect(send({ headers: ['%PASSWORD%'] })).rejects.toThrow(
    'The header "%PASSWORD%" must be written as Name: value.',
  );
});

test('a request that may have been acted on is repeated only where that is safe', async () => {
  const tries = async (status: number, request: object, retryAfter = '0') => {
    own.received.length = 0;
    own.answer = (_request, response) =>
      status ? response.writeHead(status, { 'Retry-After': retryAfter }).end() : response.destroy();
    await send(request, { retries: 1 }).catch(() => undefined);
    return own.received.length;
  };
  const [post, keyed] = [{ method: 'POST' }, { method: 'POST', headers: ['Idempotency-Key: 1'] }];
  expect([
    await tries(503, post),
    await tries(429, post),
    await tries(502, {}),
    await tries(502, keyed),
    await tries(0, {}),
  ]).toEqual([2, 2, 2, 2, 2]);
  expect([await tries(502, post), await tries(0, post), await tries(404, {}), await tries(429, {}, '3600')]).toEqual([
    1, 1, 1, 1,
  ]);

  const gone = await httpServer();
  gone.close();
  const notes: string[] = [];
  const changes = { baseUrl: gone.url, allowedHosts: [gone.host] };
  await expect(send(post, { retries: 1, onRetry: (note) => notes.push(note) }, changes)).rejects.toThrow(
    'ECONNREFUSED',
  );
  expect(notes).toHaveLength(1);
});

test('Retry-After is seconds or a date, and a wait can be cancelled', async () => {
  expect([
    waitMilliseconds(0, '7'),
    waitMilliseconds(2, null),
    waitMilliseconds(0, 'Sun, 06 Nov 1994 08:49:37 GMT'),
  ]).toEqual([7000, 2000, 0]);
  expect(waitMilliseconds(0, new Date(Date.now() + 60_000).toUTCString())).toBeGreaterThan(50_000);
  own.answer = (_request, response) => response.writeHead(429, { 'Retry-After': '200' }).end();
  await expect(send({}, { retries: 1, signal: AbortSignal.timeout(200) })).rejects.toThrow('aborted');
  expect(own.received).toHaveLength(1);
});

test('a reply is streamed, and one that stalls times out', async () => {
  own.answer = (_request, response) => response.write('first');
  const chunks = (await send({}, { timeoutSeconds: 1 })).body[Symbol.asyncIterator]();
  expect(Buffer.from((await chunks.next()).value).toString()).toBe('first');
  await expect(chunks.next()).rejects.toThrow('silent for 1 second');
});

test("a reply's text is decoded and cut, and holds no echo of the password", async () => {
  own.answer = ({ url, headers }, response) =>
    response
      .writeHead(200, { 'Content-Type': 'text/plain; charset=iso-8859-1', 'Content-Encoding': 'gzip' })
      .end(
        gzipSync(
          Buffer.from(`é ${url} ${headers.authorization} ${JSON.stringify(PASSWORD)}${'x'.repeat(1000)}`, 'latin1'),
        ),
      );
  const text = async (most: number) => (await send({ url: ['%PASSWORD%'] })).text(most);
  expect(await text(43)).toBe('é /v1/[hidden] Basic [hidden] "[hidden]"xxx');
  expect(await text(9)).toBe('é /v1/[hi');
});
