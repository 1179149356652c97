import { expect, test } from 'vitest';
import { HTMX } from '../support/portal.js';
import { probePortal } from './probe.js';

const portal = await probePortal();
const viewer = await portal.signIn('Viewer');

test.each([
  ['Viewer', [200, 403, 403, 403, 403]],
  ['Editor', [200, 200, 403, 403, 403]],
  ['Designer', [200, 200, 200, 403, 403]],
  ['Administrator', [200, 200, 200, 200, 403]],
] as const)('the guard admits the role %s to its own routes only', async (role, statuses) => {
  const client = await portal.signIn(role);
  const paths = ['/view', '/edit', '/design', '/administer', '/unmarked'];
  expect(await Promise.all(paths.map(async (path) => (await client.get(path)).status))).toEqual(statuses);
});

test('a visitor is sent to sign in, and htmx is told so', async () => {
  expect((await portal.visitor().get('/view?a=1')).location).toBe('/sign-in?returnTo=%2Fview%3Fa%3D1');
  for (const answer of [await portal.visitor().get('/view', HTMX), await portal.visitor().post('/save', {}, HTMX)]) {
    expect(answer).toMatchObject({ status: 401, text: expect.stringContaining('Your session has ended') });
  }
});

test("a post needs its own session's token", async () => {
  const other = await portal.signIn('Viewer');
  expect(await viewer.post('/save', { _csrf: '' })).toMatchObject({
    status: 403,
    text: expect.stringContaining('out of date'),
  });
  expect((await viewer.post('/save', { _csrf: other.csrfToken })).status).toBe(403);
  expect((await viewer.post('/save')).status).toBe(204);
  expect((await viewer.post('/save', new FormData())).status).toBe(204);
});

test('the policy allows nothing inline or from elsewhere, and only assets are cached', async () => {
  const { headers, text } = await viewer.get('/view');
  expect(headers.get('content-security-policy')).toContain("default-src 'none';script-src 'self';style-src 'self';");
  expect(headers.get('content-security-policy')).not.toMatch(/unsafe|https?:|\*|upgrade/);
  expect(headers.get('cache-control')).toBe('no-store');
  const assets = text.match(/\/assets\/[^"]+/g) ?? [];
  expect(assets.length).toBeGreaterThan(6);
  for (const asset of assets) {
    expect((await portal.visitor().get(asset)).headers.get('cache-control'), asset).toContain('immutable');
  }
});

test('htmx gets the centre alone, except when it restores history', async () => {
  expect((await viewer.get('/view')).text).toMatch(/id="repository".*Hello, Test Viewer/s);
  expect((await viewer.get('/view', HTMX)).text).toMatch(/^<title>Viewing · Millrace<\/title>\s*<div class="empty">/);
  expect((await viewer.get('/view', { 'HX-History-Restore-Request': 'true' })).text).toContain('id="centre"');
});

test('the shell offers only what the role allows', async () => {
  expect((await viewer.get('/view')).text).not.toMatch(/"\/import"|"\/console"|New table/);
  expect((await (await portal.signIn('Designer')).get('/view')).text).toMatch(/"\/import".*"\/console".*New table/s);
});

test.each([{}, HTMX])('a refusal is shown as text, and a fault as an apology (%o)', async (headers) => {
  const refusal = await viewer.get('/refusal', headers);
  expect(refusal.status).toBe(422);
  expect(refusal.text).toMatch(/&lt;b&gt;Two&lt;\/b&gt; problems.*The first.*The second/s);
  const fault = await viewer.get('/fault', headers);
  expect(fault).toMatchObject({ status: 500, text: expect.stringContaining('Sorry') });
  expect(fault.text).not.toMatch(/millrace_data|probe/);
});

test('an unknown address and an oversized form are explained', async () => {
  expect(await viewer.get('/nowhere')).toMatchObject({ status: 404, text: expect.stringContaining('nothing at this') });
  const large = await viewer.post('/save', { text: 'x'.repeat(3_000_000) });
  expect(large).toMatchObject({ status: 413, text: expect.stringContaining('more than Millrace accepts') });
});

test('viewing a page writes the session only when it is an hour old', async () => {
  const versions = async () => (await portal.pool.query('select sid, xmin from millrace.session order by sid')).rows;
  const before = await versions();
  await viewer.get('/view');
  expect(await versions()).toEqual(before);
  await portal.pool.query(`update millrace.session set sess = sess::jsonb || '{"renewedAt": 0}'`);
  expect((await viewer.get('/view')).headers.get('set-cookie')).toMatch(/Expires=.*HttpOnly; SameSite=Lax/);
  expect((await viewer.get('/view')).headers.get('set-cookie')).toBeNull();
});
