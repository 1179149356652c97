import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import { expect, test } from 'vitest';
import { readSettings } from '../../src/platform/settings.js';
import { createPortal } from '../../src/portal/create-portal.js';
import { launchBrowser } from '../support/browser.js';
import { afterFile } from '../support/clean-up.js';
import { testPortal } from '../support/portal.js';

const server = createServer().listen(0, '127.0.0.1');
await once(server, 'listening');
afterFile(() => void server.close().closeAllConnections());
const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const { openId } = readSettings({ OIDC_ISSUER: issuer, OIDC_CLIENT_ID: 'millrace', OIDC_CLIENT_SECRET: 'shared' });
const portal = await testPortal((settings, url) => createPortal({ ...settings, openId }, url));

/** The provider's own accounts, by their ids, and the one who is at its sign-in page. */
const people: Record<string, { email: string; email_verified?: boolean }> = {};
let visitor: string | null = null;
let away = true;

const provider = new Provider(issuer, {
  clients: [
    { client_id: 'millrace', client_secret: 'shared', redirect_uris: [`${portal.baseUrl}/sign-in/provider/back`] },
  ],
  claims: { email: ['email', 'email_verified'] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
});
const answer = provider.callback();
server.on('request', async (request, response) => {
  if (away) return void response.writeHead(503).end();
  if (!request.url!.startsWith('/interaction')) return void answer(request, response);
  if (!visitor) return provider.interactionFinished(request, response, { error: 'access_denied' });
  const grant = new provider.Grant({ accountId: visitor, clientId: 'millrace' });
  grant.addOIDCScope('openid email');
  const result = { login: { accountId: visitor }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
});
const browser = await launchBrowser();

/** Gives where the visitor ends up, or what they are told. */
async function signInAs(id: string | null) {
  visitor = id;
  const page = await browser.newPage();
  await page.goto(`${portal.baseUrl}/account`);
  await page.getByRole('link', { name: 'Use single sign-on' }).click();
  const outcome = await page.locator('#centre .facts, .card [role=alert]').innerText();
  await page.close();
  return outcome;
}

test('while the provider is away the page says so, and passwords still work', async () => {
  expect(await signInAs(null)).toContain('Single sign-on failed');
  await portal.signIn('Viewer');
  away = false;
});

test("a verified address finds its account once, and the provider's id does from then on", async () => {
  const email = await portal.addUser('Editor');
  people.unverified = { email };
  expect(await signInAs('unverified')).toContain('has not verified');
  people.first = { email: email.toUpperCase(), email_verified: true };
  expect(await signInAs('first')).toContain(email);
  people.first.email = 'married.name@example.com';
  people.successor = { email, email_verified: true };
  expect(await signInAs('first')).toContain(email);
  expect(await signInAs('successor')).toContain('no account for you');
  await portal.pool.query('update millrace.user_account set enabled = false');
  expect(await signInAs('first')).toContain('no account for you');
});

test('a refusal at the provider, or an answer that nobody asked for, signs no one in', async () => {
  expect(await signInAs(null)).toContain('refused or has lapsed');
  expect((await portal.visitor().get('/sign-in/provider/back?code=made-up')).text).toContain('refused or has lapsed');
});

test('the provider must use https, unless it is on this machine', () => {
  expect(() => readSettings({ OIDC_ISSUER: 'http://id.example.com', OIDC_CLIENT_ID: 'a' })).toThrow('https://');
  expect(() => readSettings({ OIDC_ISSUER: 'https://id.example.com' })).toThrow('OIDC_CLIENT_ID');
});
