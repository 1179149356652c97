import Ajv from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import type { RoleName } from '../../src/access/roles.js';
import { TokensService } from '../../src/access/tokens.service.js';
import { openApi } from '../../src/api/operations.js';
import { JobsService } from '../../src/worker/jobs.service.js';
import { startWorker } from '../../src/worker/start-worker.js';
import { afterFile } from '../support/clean-up.js';
import { testPortal } from '../support/portal.js';

type Headers = Record<string, string>;

/** A portal with a worker, and clients that check every reply against the OpenAPI document. */
export async function testApi() {
  const portal = await testPortal();
  const tokens = portal.app.get(TokensService);
  const document = openApi();
  const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(document, 'api');
  const routes = Object.keys(document.paths).map((path) => ({
    path,
    pattern: new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`),
  }));

  function expectFits(pointer: string[], value: unknown) {
    const steps = pointer.map((step) => encodeURIComponent(step.replaceAll('/', '~1')));
    const validate = ajv.getSchema(`api#/${steps.join('/')}`);
    expect(validate, pointer.join(' ')).toBeDefined();
    void validate?.(value);
    expect(validate?.errors ?? [], pointer.join(' ')).toEqual([]);
  }

  function clientWith(token: string) {
    /** A body that is text or a form goes as it is. */
    async function send(method: string, address: string, body?: unknown, headers: Headers = {}) {
      const isRaw = typeof body === 'string' || body instanceof FormData || body instanceof Uint8Array;
      const response = await fetch(`${portal.baseUrl}/api${address}`, {
        method,
        headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers },
        body: isRaw ? (body as string) : JSON.stringify(body),
      });
      const { status } = response;
      const text = await response.text();
      const json = response.headers.get('content-type')?.startsWith('application/json') ? JSON.parse(text) : undefined;
      expect(response.headers.get('set-cookie')).toBeNull();
      if (status >= 400) expectFits(['components', 'schemas', 'Error'], json);
      else {
        const path = routes.find(({ pattern }) => pattern.test(address.split('?')[0] ?? ''))?.path ?? '';
        const at = ['paths', path, method.toLowerCase()];
        const { operationId, responses, requestBody } = document.paths[path][method.toLowerCase()];
        expect(Object.keys(responses), operationId).toContain(String(status));
        const inJson = ['content', 'application/json', 'schema'];
        if (responses[status].content['application/json']?.schema)
          expectFits([...at, 'responses', String(status), ...inJson], json);
        if (requestBody && body && !isRaw) expectFits([...at, 'requestBody', ...inJson], body);
      }
      return { status, headers: response.headers, text, json };
    }
    return {
      token,
      send,
      /** The JSON, or else the text, of a request that must succeed. */
      async ok(route: string, body?: unknown, headers?: Headers) {
        const { status, json, text } = await send(...split(route), body, headers);
        expect(status, `${route}: ${text}`).toBeLessThan(300);
        return json ?? text;
      },
      /** Such as `422 refused limit: "limit" must be…`, with the first problem, or else the message. */
      async refusal(route: string, body?: unknown, headers?: Headers) {
        const { status, json, text } = await send(...split(route), body, headers);
        expect(status, `${route}: ${text}`).toBeGreaterThanOrEqual(400);
        const [{ field, message } = json.error] = json.error.problems;
        return `${status} ${json.error.code}${field ? ` ${field}` : ''}: ${message}`;
      },
    };
  }

  async function as(role: RoleName) {
    const { rows } = await portal.pool.query('select id from millrace.user_account where email = $1', [
      await portal.addUser(role),
    ]);
    return clientWith(await tokens.create(portal.context, rows[0].id, 'Tests', null));
  }

  async function withWorker() {
    const jobs = portal.app.get(JobsService);
    const worker = await startWorker(jobs, portal.url);
    afterFile(() => worker.stop());
  }

  return { portal, document, ajv, as, clientWith, startWorker: withWorker };
}

function split(route: string) {
  const at = route.indexOf(' ');
  return [route.slice(0, at), route.slice(at + 1)] as const;
}

export function form(content: string, name = 'data.csv', part = 'file') {
  const body = new FormData();
  body.append(part, new Blob([content]), name);
  return body;
}

export function json(value: unknown) {
  return encodeURIComponent(JSON.stringify(value));
}
