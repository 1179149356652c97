import { expect, test } from 'vitest';
import { TokensService } from '../../src/access/tokens.service.js';
import { ModelFileService } from '../../src/model-file/model-file.service.js';
import { smtpServer } from '../mail/servers.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { EVENTUALLY } from '../support/engine.js';
import { HTMX, PASSWORD, signInOn, testPortal, type PortalClient } from '../support/portal.js';

const portal = await testPortal();
const adminEmail = await portal.addUser('Administrator');
const admin = await portal.visitor().signIn(adminEmail);
const tokens = portal.app.get(TokensService);
const NEW = { password: 'a different password', repeatedPassword: 'a different password' };

const one = async (text: string, ...values: unknown[]) => (await portal.pool.query(text, values)).rows[0];
const idOf = async (email: string) => (await one('select id from millrace.user_account where email = $1', email)).id;
const groupId = async (name: string) =>
  String((await one('select id from millrace.user_group where name = $1', name)).id);
const isSignedIn = async (client: PortalClient) => (await client.get('/account')).status === 200;
const shownOnce = (html: string) => /id="shown-once"[^>]* value="([^"]*)"/.exec(html)![1].replace('&#x3D;', '=');

async function member(role: 'Viewer' | 'Editor' = 'Viewer') {
  const email = await portal.addUser(role);
  return { email, id: await idOf(email), client: await portal.visitor().signIn(email) };
}

async function setThrough(link: string, fields = NEW) {
  const client = portal.visitor();
  await client.get('/sign-in');
  const token = new URL(link).searchParams.get('token')!;
  return { client, ...(await client.post('/password', { token, ...fields })) };
}

test('an administrator makes a role, a group and a user, who sets a password through the link', async () => {
  const page = await (await launchBrowser()).newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(`${portal.baseUrl}/accounts/roles/new`);
  await signInOn(page, adminEmail);
  const centre = page.locator('#centre');
  const follow = async (name: string, heading = name) => {
    await centre.getByRole('link', { name, exact: true }).click();
    await centre.getByRole('heading', { name: heading, exact: true }).waitFor();
  };
  const save = () => centre.getByRole('button', { name: 'Save' }).click();
  await centre.getByLabel('Name').fill('viewer');
  await centre.getByLabel('Change the model').check();
  await save();
  await centre.getByText('Another role is already named').waitFor();
  await expectAccessible(page);
  await centre.getByLabel('Name').fill('<b>Modeller</b>');
  await save();
  await centre.getByRole('link', { name: '<b>Modeller</b>' }).waitFor();
  await follow('Groups');
  await follow('New group');
  await centre.getByLabel('Name', { exact: true }).fill('Treasury');
  await centre.getByLabel('<b>Modeller</b>').check();
  await save();
  await centre.getByRole('link', { name: 'Treasury' }).waitFor();
  await follow('Users');
  await follow('New user');
  await centre.getByLabel('Email').fill('new@example.com');
  await centre.getByLabel('First name').fill('New');
  await centre.getByLabel('Treasury').check();
  await save();
  await centre.getByRole('button', { name: 'Make a password link' }).click();
  const link = await centre.getByLabel('Link', { exact: true }).inputValue();
  await expectAccessible(page);

  await page.context().clearCookies();
  await page.goto(link);
  await page.getByLabel('Password', { exact: true }).fill(PASSWORD);
  await page.getByLabel('Repeat password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Set it and sign in' }).click();
  await centre.waitFor();
  const status = async (path: string) => (await page.request.get(portal.baseUrl + path)).status();
  expect([await status('/console'), await status('/import'), (await setThrough(link)).status]).toEqual([200, 403, 403]);

  await page.goto(`${portal.baseUrl}/account`);
  await centre.getByLabel('What it is for').fill('Nightly');
  await centre.getByRole('button', { name: 'Make a token' }).click();
  const token = await centre.getByLabel('Your new token').inputValue();
  expect((await tokens.actor(token)).privileges.sort()).toEqual(['design', 'view']);
  await expectAccessible(page);
  page.once('dialog', (dialog) => void dialog.accept());
  await centre.getByRole('button', { name: 'Revoke Nightly' }).click();
  await expect.poll(() => tokens.actor(token), EVENTUALLY).toBeNull();
  const audit = (await admin.get('/audit?kind=account')).text;
  for (const done of ['Created the role', 'Created the group', 'Set its password through', 'Revoked the API token'])
    expect(audit).toContain(done);
  expect(audit).not.toContain(token);
});

test('changing a password needs the old one, and ends every other session', async () => {
  const { email, client } = await member();
  const elsewhere = await portal.visitor().signIn(email);
  expect((await client.post('/account/password', { current: 'wrong', ...NEW })).text).toContain('not your password');
  expect(await isSignedIn(elsewhere)).toBe(true);
  expect((await client.post('/account/password', { current: PASSWORD, ...NEW })).status).toBe(303);
  expect([await isSignedIn(client), await isSignedIn(elsewhere)]).toEqual([true, false]);
  await portal.visitor().signIn(email, NEW.password);
});

test('ending sessions and disabling take effect at once, and enabling brings back no session, link or token', async () => {
  const { email, id, client } = await member();
  const token = shownOnce((await client.post('/account/tokens', { name: 'Script', days: '' })).text);
  await admin.post(`/accounts/users/${id}/end-sessions`);
  expect([await isSignedIn(client), (await tokens.actor(token))?.id]).toEqual([false, id]);
  const again = await portal.visitor().signIn(email);
  const fields = { email, firstName: 'Test', groups: await groupId('Viewers') };
  const link = shownOnce((await admin.post(`/accounts/users/${id}/link`)).text);
  await admin.post(`/accounts/users/${id}`, fields);
  await client.get('/sign-in');
  const refused = await client.post('/sign-in', { email, password: PASSWORD });
  expect([refused.status, await tokens.actor(token), (await setThrough(link)).status]).toEqual([422, null, 403]);
  expect((await admin.post(`/accounts/users/${id}/link`)).text).toContain('is disabled');
  await expect(tokens.create(portal.context, id, 'Late', null)).rejects.toThrow('is disabled');
  await admin.post(`/accounts/users/${id}`, { ...fields, enabled: 'on' });
  expect([await isSignedIn(again), await tokens.actor(token), (await setThrough(link)).status]).toEqual([
    false,
    null,
    403,
  ]);
  const later = await tokens.create(portal.context, id, 'Later', 1);
  expect((await tokens.actor(later)).id).toBe(id);
  await portal.pool.query(`update millrace.api_token set expires_at = now() where user_id = ${id}`);
  expect(await tokens.actor(later)).toBeNull();
});

test('only the newest password link works, and only once, however many come together', async () => {
  const { id } = await member();
  const issue = async () => shownOnce((await admin.post(`/accounts/users/${id}/link`)).text);
  const earlier = await Promise.all([issue(), issue(), issue()]);
  expect((await one('select count(*)::int from millrace.password_link where user_id = $1', id)).count).toBe(1);
  const newest = await issue();
  const tried = await Promise.all([...earlier, newest, newest].map((link) => setThrough(link)));
  const statuses = tried.map(({ status }) => status);
  expect([statuses.slice(0, 3), statuses.slice(3).sort()]).toEqual([
    [403, 403, 403],
    [303, 403],
  ]);
});

test("no one but an administrator revokes another's token", async () => {
  const [owner, other] = [await member(), await member('Editor')];
  const token = shownOnce((await owner.client.post('/account/tokens', { name: 'Mine', days: '1' })).text);
  const { id } = await one('select id from millrace.api_token where user_id = $1', owner.id);
  expect((await other.client.post(`/account/${owner.id}/tokens/${id}/revoke`)).status).toBe(403);
  expect((await other.client.post(`/account/${other.id}/tokens/${id}/revoke`)).status).toBe(404);
  expect(await tokens.actor(token)).not.toBeNull();
  await admin.post(`/account/${owner.id}/tokens/${id}/revoke`);
  expect(await tokens.actor(token)).toBeNull();
  expect((await owner.client.post('/account/tokens', { name: 'Long', days: '3651' })).text).toContain(
    '1 to 3,650 days',
  );
});

test('the last administrator stays, as do the ready-made groups and roles', async () => {
  const [id, group] = [await idOf(adminEmail), await groupId('Administrators')];
  const refusal = async (path: string, fields = {}) => (await admin.post(`/accounts/${path}`, fields, HTMX)).text;
  const fields = { email: adminEmail, firstName: 'Test' };
  expect(await refusal(`users/${id}/delete`)).toContain('no administrator');
  expect(await refusal(`users/${id}`, { ...fields, groups: group })).toContain('no administrator');
  expect(await refusal(`users/${id}`, { ...fields, enabled: 'on' })).toContain('no administrator');
  expect(await refusal(`groups/${group}`)).toContain('no administrator');
  expect(await refusal(`groups/${group}/delete`)).toContain('cannot be deleted');
  expect(await refusal('roles/1', { name: 'Viewer', privileges: 'administer' })).toContain('cannot be changed');
  expect(await refusal('roles/new', { name: 'Blind', privileges: 'edit' })).toContain('Every role needs');
});

test("a save over someone else's change is refused", async () => {
  const { email, id } = await member('Editor');
  const stamp = /name="stamp" value="(\w+)"/.exec((await admin.get(`/accounts/users/${id}`)).text)![1];
  const fields = { email, firstName: 'Test', enabled: 'on', stamp };
  expect((await admin.post(`/accounts/users/${id}`, fields)).status).toBe(303);
  const late = await admin.post(`/accounts/users/${id}`, { ...fields, groups: await groupId('Editors') });
  expect(late.text).toContain('Someone else has changed this user');
});

test('a forgotten password is reset by mail, and the answer does not say who has an account', async () => {
  const { email, client } = await member();
  const visitor = portal.visitor();
  expect((await visitor.get('/password/forgotten')).text).toContain('Ask an administrator');
  const smtp = await smtpServer();
  const modelFiles = portal.app.get(ModelFileService);
  await modelFiles.apply(portal.context, JSON.stringify({ millrace: 1, mailAccounts: [smtp.account] }), 'm.json');
  await portal.pool.query(
    behindTheModel(`update millrace.system set system_url = 'https://example.com', revision = -1`),
  );
  await visitor.get('/password/forgotten');
  const ask = (address: string) => visitor.post('/password/forgotten', { email: address });
  expect((await ask('stranger@example.com')).text).toBe((await ask(email.toUpperCase())).text);
  await expect.poll(() => smtp.received.map(({ recipients }) => recipients), EVENTUALLY).toEqual([[email]]);
  const link = /https:\/\/example\.com\/password\S+/.exec(smtp.received[0].text!)![0];
  expect((await setThrough(link, { ...NEW, repeatedPassword: 'slip' })).text).toContain('differ');
  expect(await isSignedIn(client)).toBe(true);
  expect([await isSignedIn((await setThrough(link)).client), await isSignedIn(client)]).toEqual([true, false]);
  for (let more = 0; more < 9; more++) await ask('stranger@example.com');
  expect((await ask('stranger@example.com')).text).toContain('Too many attempts');
});
