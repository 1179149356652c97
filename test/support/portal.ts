import { scryptSync } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import type { RoleName } from '../../src/access/roles.js';
import { UsersService } from '../../src/access/users.service.js';
import { CLI_ACTOR } from '../../src/platform/context.js';
import { Database } from '../../src/platform/database/database.js';
import { readSettings, type Settings } from '../../src/platform/settings.js';
import { createPortal } from '../../src/portal/create-portal.js';
import { afterFile } from './clean-up.js';
import { testDatabase } from './database.js';

export const PASSWORD = 'correct horse battery';
export const HTMX = { 'HX-Request': 'true' };

/** A hash records its cost. At the real one, adding a user and signing in would take half a second in every test. */
const CHEAP_HASH = `scrypt$16$8$1$$${scryptSync(PASSWORD, '', 32, { N: 16 }).toString('base64')}`;

type Fields = Record<string, string> | [string, string][];

/** One browser's worth of cookies and CSRF token. It does not follow redirects. */
export class PortalClient {
  cookie = '';
  csrfToken = '';

  constructor(readonly baseUrl: string) {}

  get(path: string, headers: Record<string, string> = {}) {
    return this.send(path, { headers });
  }

  /** Posts a form as a browser does: with the token in a hidden field or, for an upload, in the header. */
  post(path: string, fields: Fields | FormData = {}, headers: Record<string, string> = {}) {
    if (fields instanceof FormData) {
      return this.send(path, { method: 'POST', body: fields, headers: { 'X-CSRF-Token': this.csrfToken, ...headers } });
    }
    const body = new URLSearchParams(fields);
    if (!body.has('_csrf')) body.set('_csrf', this.csrfToken);
    return this.send(path, { method: 'POST', body, headers });
  }

  async signIn(email: string, password = PASSWORD) {
    await this.get('/sign-in');
    expect((await this.post('/sign-in', { email, password })).status, `Signing in as ${email}`).toBe(303);
    // Any page in the shell has the new session's token.
    await this.get('/no-such-page');
    return this;
  }

  async send(path: string, init: RequestInit & { headers?: Record<string, string> }) {
    const response = await fetch(new URL(path, this.baseUrl), {
      ...init,
      headers: { cookie: this.cookie, ...init.headers },
      redirect: 'manual',
    });
    const text = await response.text();
    this.cookie = response.headers.getSetCookie()[0]?.split(';')[0] ?? this.cookie;
    this.csrfToken = /name="_csrf" value="(\w+)"/.exec(text)?.[1] ?? this.csrfToken;
    return { status: response.status, headers: response.headers, location: response.headers.get('location'), text };
  }
}

/** Holds back each answer to a browser for up to so many milliseconds, which brings out races in screens and tests. */
function answerLate(server: Server, most: number) {
  server.prependListener('request', (request, response) => {
    if (!request.headers['hx-request'] || !request.headers['user-agent']?.includes('Chrome')) return;
    const end = response.end.bind(response) as (...chunk: unknown[]) => void;
    response.end = (...chunk: unknown[]) => {
      setTimeout(end, Math.random() * most, ...chunk);
      return response;
    };
  });
}

type Create = (settings: Settings, databaseUrl: string) => Promise<NestExpressApplication>;

/** The built portal on a free port, with a database of its own and no worker, until the end of the test file. */
export async function testPortal(create: Create = createPortal) {
  const { url, pool } = await testDatabase();
  const dataDir = mkdtempSync(join(tmpdir(), 'millrace-portal-'));
  afterFile(() => rmSync(dataDir, { recursive: true, force: true }));
  const app = await create(readSettings({ DATABASE_URL: url, MILLRACE_DATA_DIR: dataDir }), url);
  afterFile(() => app.close());
  if (process.env.LATENCY) answerLate(app.getHttpServer(), Number(process.env.LATENCY));
  await app.listen(0, '127.0.0.1');
  const baseUrl = await app.getUrl();
  const users = app.get(UsersService);
  const context = { actor: CLI_ACTOR, db: app.get(Database) };
  let added = 0;

  /** Gives the new user's email address. */
  async function addUser(role: RoleName) {
    const email = `${role.toLowerCase()}${++added}@example.com`;
    const id = await users.add(context, { email, firstName: 'Test', familyName: role, role });
    await pool.query('update millrace.user_account set password_hash = $1 where id = $2', [CHEAP_HASH, id]);
    return email;
  }

  const visitor = () => new PortalClient(baseUrl);
  const signIn = async (role: RoleName) => visitor().signIn(await addUser(role));
  return { app, url, pool, baseUrl, context, addUser, visitor, signIn };
}

/** Fills in the sign-in form that the page shows. */
export async function signInOn(page: Page, email: string) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.locator('#centre').waitFor();
  // The shell's scripts run only once the whole page has been read.
  await page.waitForLoadState('load');
}
