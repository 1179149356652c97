import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, test, vi } from 'vitest';
import { ModelFileService } from '../../src/model-file/model-file.service.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { SecretFieldsService } from '../../src/model/secret-fields.service.js';
import { Secret } from '../../src/platform/secrets/secret.js';
import { SecretsService } from '../../src/platform/secrets/secrets.service.js';
import { readSettings } from '../../src/platform/settings.js';
import { faultLog } from '../../src/platform/web/fault-log.js';
import { testScreens, words } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';
import { afterFile } from '../support/clean-up.js';
import { HTMX } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';
import { httpServer, mariaDb } from './servers.js';

const MARKER = 'Marker7Qz';
const PASSWORD = `s&cret/${MARKER}`;

const [portal, api, elsewhere, mysql] = await Promise.all([testScreens(), httpServer(), httpServer(), mariaDb()]);
const { app, context, rows, dataDir } = portal;
const modelFile = app.get(ModelFileService);
const secretFields = app.get(SecretFieldsService);
const apply = (parts: object, as = context) =>
  modelFile.apply(as, JSON.stringify({ millrace: 1, ...parts }), 'model.json');
const datasourceId = async (name: string) =>
  (await rows('select id from millrace.datasource where name = $1', name))[0].id;
const [admin, designer] = [await portal.signIn('Administrator'), await portal.signIn('Designer')];
const faults = vi.spyOn(faultLog, 'error');
afterFile(() => faults.mockRestore());

async function testConnection(name: string) {
  const { text, headers } = await admin.post(`/datasources/${await datasourceId(name)}/test`, {}, HTMX);
  return words(text) || (headers.get('hx-trigger') ?? '');
}

await portal.load('Owed', 'Account,Amount\nA1,10.50\nA2,7.25\n');

test('an administrator sets up a datasource, and a designer an exporter that fails and is sent again', async () => {
  const { page, centre } = await portal.browse('Administrator', '/tabs/system/configuration');
  const { tab, set, press, heading, field, settled, add } = tabsOn(page);
  await settled();
  await tab.evaluate((panel) => panel.querySelectorAll('details').forEach((each) => (each.open = true)));
  await set({ 'Allowed Hosts': `${api.host}\n${elsewhere.host}` });
  await press('OK');
  await tab.waitFor({ state: 'detached' });

  await page.goto(`${portal.baseUrl}/tabs/datasource/new`);
  // What is typed outlasts a redraw and a refusal, though the server never sends it back.
  await set({ Name: 'Billing', 'User Name': 'ann', Password: PASSWORD, Type: 'HTTP', 'Base URL': 'nowhere' });
  await press('Apply');
  await tab.getByText('Base URL must be an address').waitFor();
  await set({ 'Base URL': api.url });
  await press('Apply');
  await heading('Billing');
  await settled();
  expect([await field('Password').inputValue(), await field('Password').getAttribute('placeholder')]).toEqual([
    '',
    'Saved. Type to replace it.',
  ]);
  await press('Test Connection');
  await page.getByText('The Base URL answered with status 200.').waitFor();
  expect(api.received.pop()?.headers.authorization).toBe(`Basic ${btoa(`ann:${PASSWORD}`)}`);
  await expectAccessible(page);

  await page.goto(`${portal.baseUrl}/tabs/http-exporter/new`);
  await heading('New HTTP exporter');
  await set({ Name: 'Reminders', Datasource: 'Billing', URL: 'remind/${in.Account}?key=%PASSWORD%' });
  await press('Apply');
  await heading('Reminders');
  await add('pipe', 'Reminders', { From: 'Owed' });
  api.answer = ({ url, headers }, response) =>
    response.writeHead(url.includes('A2') ? 400 : 200).end(`${url} ${headers.authorization} ${PASSWORD}`);
  await press('Run Export');
  await centre.getByRole('heading', { name: 'Export: Reminders' }).waitFor();
  await portal.work();
  await centre.locator('#activity-exports').getByText('Failed', { exact: true }).waitFor();
  await expectAccessible(page);

  api.answer = ({ url }, response) => response.end(`${url} ${PASSWORD}`);
  await centre.getByRole('button', { name: 'Send Again' }).click();
  await centre.getByRole('heading', { name: 'Reminders, sent again' }).waitFor();
  await portal.work();
  await centre.locator('#activity-exports').getByText('2 records sent to Billing.').waitFor();
  expect(api.received.map(({ url }) => url.slice(8, 10))).toEqual(['A1', 'A2', 'A2']);
  await page.goto(`${portal.baseUrl}/exporters/${await portal.idOf('Reminders')}`);
  await page.emulateMedia({ colorScheme: 'dark' });
  await centre.getByText('Sent', { exact: true }).waitFor();
  await settled();
  await expectAccessible(page);
});

test('Test Connection names what answered, or why nothing did', async () => {
  await apply({ datasources: [{ name: 'Ledger', type: 'mysql', ...mysql.login, tls: 'off' }] });
  await secretFields.saveNamed(context, 'ledger', undefined, PASSWORD);
  expect(await testConnection('Ledger')).toMatch(/Ledger: Cannot connect to 127.0.0.1:\d+: Access denied/);
  await secretFields.saveNamed(context, 'Ledger', 'datasource', mysql.password);
  expect(await testConnection('Ledger')).toMatch(/Connected to MariaDB \d/);
  api.answer = (_request, response) => response.writeHead(401).end(PASSWORD);
  expect(await testConnection('Billing')).toContain('refused access, with status 401');
  api.answer = (_request, response) => response.end();
  await expect(secretFields.saveNamed(context, 'Owed', undefined, 'x')).rejects.toThrow('Nothing that has a password');
  await expect(apply({ datasources: [{ name: 'Local', host: '/var/run/postgresql' }] })).rejects.toMatchObject({
    details: [expect.stringContaining('Host must be a host name')],
  });
});

test('a model file leaves a password as it is, and cannot send it elsewhere', async () => {
  const billing = { name: 'Billing', type: 'http', baseUrl: api.url, userName: 'ann' };
  await apply({ datasources: [{ ...billing, description: 'Changed' }] });
  expect(await testConnection('Billing')).toContain('Connected');
  await apply({ datasources: [{ ...billing, baseUrl: elsewhere.url }] });
  expect(await testConnection('Billing')).toContain('The password of Billing was saved with other connection details');
  expect((await admin.get(`/tabs/datasource/${await datasourceId('Billing')}`, HTMX)).text).toContain('Type it again');
  expect(elsewhere.received).toEqual([]);
  await apply({ datasources: [billing] });
  expect(await testConnection('Billing')).toContain('Connected');
  const refused = await apply({ datasources: [{ ...billing, password: PASSWORD }] }).catch((error) => error);
  expect(refused.details).toEqual([expect.stringContaining('Password is never kept in a model file')]);
  expect(inspect(refused)).not.toContain(MARKER);
});

test('a designer may use a datasource, but not see or change one', async () => {
  const id = await datasourceId('Billing');
  expect((await designer.get(`/tabs/datasource/${id}`, HTMX)).status).toBe(403);
  expect((await designer.post(`/tabs/datasource/${id}`, { _opened: '{}', password: 'mine' }, HTMX)).status).toBe(403);
  expect((await designer.get('/tabs/http-exporter/new', HTMX)).text).toMatch(/>Billing<(?!.*>Ledger<)/s);
  const asDesigner = { ...context, actor: { id: null, name: 'Dee', privileges: ['view', 'edit', 'design'] } };
  expect(await modelFile.apply(asDesigner, await modelFile.dump(context), 'model.yaml')).toEqual([]);
  await expect(
    apply({ datasources: [{ name: 'Billing', type: 'http', baseUrl: elsewhere.url }] }, asDesigner),
  ).rejects.toThrow('role');
  await expect(secretFields.saveNamed(asDesigner, 'Billing', undefined, 'mine')).rejects.toThrow('role');
  await testConnection('Billing');
  expect(api.received.pop()?.headers.authorization).toBe(`Basic ${btoa(`ann:${PASSWORD}`)}`);
});

test('no page, log, error, copy, dump, table or file has the password', async () => {
  const [id, exporter] = [await datasourceId('Billing'), await portal.idOf('Reminders')];
  const seen = [
    await modelFile.dump(context),
    inspect(faults.mock.calls, { depth: 9 }),
    inspect(new Secret(PASSWORD)),
    JSON.stringify(new Secret(PASSWORD)),
  ];
  for (const path of [`/tabs/datasource/${id}/draft`, `/tabs/datasource/${id}`, '/tabs/datasource/new'])
    seen.push((await admin.post(path, { _opened: '{}', name: 'Ledger', port: 'x', password: PASSWORD }, HTMX)).text);
  await admin.post(`/tabs/object/${id}/copy`, {}, HTMX);
  expect(
    await rows(
      'select count(*)::integer from millrace.datasource union all select count(*)::integer from millrace.secret',
    ),
  ).toEqual([{ count: 3 }, { count: 2 }]);

  const consoles = (await rows('select id from millrace.activity')).flatMap((each) => [
    `/console/${each.id}`,
    `/console/${each.id}/log`,
  ]);
  for (const path of [
    `/tabs/object/${id}`,
    `/tabs/object/${exporter}`,
    `/exporters/${exporter}`,
    `/tables/${exporter}`,
    '/audit',
    ...consoles,
  ]) {
    const { status, text } = await admin.get(path, HTMX);
    expect(status, path).toBe(200);
    seen.push(text);
  }
  for (const { name } of await rows(
    `select format('%I.%I', schemaname, tablename) as name from pg_tables where schemaname ~ 'millrace'`,
  ))
    seen.push(JSON.stringify(await rows(`select each::text from ${name} each`)));
  for (const name of readdirSync(dataDir, { recursive: true, encoding: 'utf8' }))
    if (statSync(join(dataDir, name)).isFile()) seen.push(readFileSync(join(dataDir, name), 'utf8'));

  const all = seen.join('\n');
  expect(all).toContain('Set the password of datasource Billing');
  expect(all.includes('[hidden]')).toBe(true);
  for (const form of [MARKER, mysql.password, btoa(`ann:${PASSWORD}`)]) expect(all.includes(form), form).toBe(false);
});

test('a password can be removed, and goes with its datasource', async () => {
  const id = await datasourceId('Ledger');
  const kept = async () => (await rows('select from millrace.secret where object_id = $1', id)).length;
  await secretFields.saveNamed(context, 'Ledger', undefined, '');
  expect(await kept()).toBe(0);
  await secretFields.saveNamed(context, 'Ledger', undefined, 'again');
  await app.get(ObjectsService).remove(context, id);
  expect(await kept()).toBe(0);
});

test("the key is the data folder's, which only its owner can read, or the setting's", async () => {
  const slot = { objectId: 0, property: 'password', destination: 'here', title: 'The password' };
  const open = (settings: object) => new SecretsService({ dataDir, ...settings }).open(context.db, slot);
  await new SecretsService({ dataDir }).store(context.db, slot, new Secret('é😀'));
  const path = join(dataDir, 'secret.key');
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const { secretKey } = readSettings({ MILLRACE_SECRET_KEY: readFileSync(path, 'utf8') });
  expect((await open({ dataDir: join(dataDir, 'other'), secretKey }))?.reveal()).toBe('é😀');
  await expect(open({ secretKey: 'x'.repeat(32) })).rejects.toThrow('encrypted with another key');
  expect(() => readSettings({ MILLRACE_SECRET_KEY: 'short' })).toThrow('at least 32');
});
