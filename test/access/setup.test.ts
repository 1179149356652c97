import { expect, test } from 'vitest';
import { SetupService } from '../../src/access/setup.service.js';
import { PASSWORD } from '../support/portal.js';
import { probePortal } from './probe.js';

async function firstStart() {
  const portal = await probePortal();
  const issueLink = () => portal.app.get(SetupService).issueLink(portal.baseUrl);
  const link = await issueLink();
  const token = new URL(link).searchParams.get('token') ?? '';
  async function use(fields: Record<string, string> = {}) {
    const client = portal.visitor();
    await client.get('/sign-in');
    const form = { token, firstName: 'Ada', familyName: 'Byron', email: 'ada@example.com', password: PASSWORD };
    return { client, ...(await client.post('/setup', { ...form, repeatedPassword: PASSWORD, ...fields })) };
  }
  return { ...portal, issueLink, link, token, use };
}

test('the link survives mistakes, creates an administrator, signs them in, and then stops working', async () => {
  const { visitor, link, token, use, pool, issueLink } = await firstStart();
  expect((await visitor().get(link)).text).toContain('Create the administrator');
  expect(JSON.stringify((await pool.query('table millrace.setup_link')).rows)).not.toContain(token);
  expect((await use({ token: 'wrong' })).status).toBe(403);
  const mistaken = await use({ email: 'ada', password: 'short' });
  expect(mistaken.status).toBe(422);
  expect(mistaken.text).toMatch(/value="Byron".*Enter an email address.*at least 12 characters/s);

  const { client, location } = await use();
  expect(location).toBe('/');
  expect((await client.get('/administer')).status).toBe(200);
  expect((await use({ email: 'other@example.com' })).status).toBe(403);
  expect(await issueLink()).toBeNull();
  expect((await pool.query('select kind, object_name from millrace.audit_entry order by id')).rows).toEqual([
    { kind: 'account', object_name: 'ada@example.com' },
    { kind: 'signIn', object_name: 'ada@example.com' },
  ]);
});

test('a mistyped password makes no account, and the link still works', async () => {
  const { use, pool } = await firstStart();
  for (const repeatedPassword of [`${PASSWORD}x`, '']) {
    const { status, text } = await use({ repeatedPassword });
    expect(status).toBe(422);
    expect(text).toContain('The two passwords differ');
    expect(text).not.toContain(PASSWORD);
  }
  expect((await pool.query('table millrace.user_account')).rowCount).toBe(0);
  expect((await use()).location).toBe('/');
});

test('simultaneous uses make one administrator', async () => {
  const { use, pool } = await firstStart();
  const answers = await Promise.all(['a', 'b', 'c'].map((name) => use({ email: `${name}@example.com` })));
  expect(answers.map(({ status }) => status).sort()).toEqual([303, 403, 403]);
  expect((await pool.query('table millrace.user_account')).rowCount).toBe(1);
});

test('a link stops working when it expires, or when an administrator is added another way', async () => {
  const { use, pool, issueLink, addUser, visitor } = await firstStart();
  await pool.query('update millrace.setup_link set expires = now()');
  expect((await use()).text).toContain('more than a day old');
  const link = await issueLink();
  await addUser('Administrator');
  expect((await visitor().get(link)).text).toContain('already has an administrator');
});
