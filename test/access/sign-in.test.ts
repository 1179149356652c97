import { expect, test } from 'vitest';
import { safeReturnTo } from '../../src/access/return-to.js';
import { UsersService } from '../../src/access/users.service.js';
import { PASSWORD } from '../support/portal.js';
import { probePortal } from './probe.js';

const portal = await probePortal();
const users = portal.app.get(UsersService);

async function atForm() {
  const client = portal.visitor();
  await client.get('/sign-in');
  return client;
}

test('signing in replaces the session and returns to the page; signing out ends it; both are audited', async () => {
  const email = await portal.addUser('Viewer');
  const client = await atForm();
  const before = client.cookie;
  await client.post('/sign-in', { email, password: 'wrong' });
  const answer = await client.post('/sign-in', {
    email: ` ${email.toUpperCase()}`,
    password: PASSWORD,
    returnTo: '/view?a=1',
  });
  expect(answer.location).toBe('/view?a=1');
  expect((await client.get('/view', { cookie: before })).status).toBe(303);
  expect((await client.get('/view')).status).toBe(200);
  const { cookie } = client;
  await client.post('/sign-out');
  expect((await client.get('/view', { cookie })).status).toBe(303);
  const { rows } = await portal.pool.query(
    'select summary from millrace.audit_entry where object_name = $1 order by id',
    [email],
  );
  expect(rows.map(({ summary }) => summary)).toEqual([
    'Created the account',
    'Failed to sign in from 127.0.0.1',
    'Signed in from 127.0.0.1',
    'Signed out',
  ]);
});

test('an unknown address and a wrong password get the same answer', async () => {
  const client = await atForm();
  const attempt = async (email: string) => {
    const { status, text } = await client.post('/sign-in', { email, password: 'wrong' });
    return { status, text: text.replace(email, '') };
  };
  const known = await attempt(await portal.addUser('Viewer'));
  expect(known).toEqual({ status: 422, text: expect.stringContaining('or the password is wrong') });
  expect(await attempt('nobody@example.com')).toEqual(known);
});

test('signing in needs the token of the form', async () => {
  const email = await portal.addUser('Viewer');
  expect((await (await atForm()).post('/sign-in', { email, password: PASSWORD, _csrf: '' })).status).toBe(403);
});

test('after ten failures, even simultaneous ones, the right password must wait', async () => {
  const email = await portal.addUser('Viewer');
  const client = await atForm();
  const answers = await Promise.all(
    Array.from({ length: 13 }, () => client.post('/sign-in', { email, password: 'wrong' })),
  );
  expect(answers.filter(({ status }) => status === 422)).toHaveLength(10);
  const refused = await client.post('/sign-in', { email, password: PASSWORD });
  expect(refused).toMatchObject({ status: 429, text: expect.stringContaining('Try again in 15 minutes') });
  await portal.signIn('Viewer');
  await portal.pool.query('update millrace.sign_in_attempt set expires = now()');
  await client.signIn(email);
});

test.each(['https://example.com', '//example.com', '/\\example.com', '/\t/example.com', '/.//example.com', '//', ''])(
  'returning to %j goes to Home',
  (address) => expect(safeReturnTo(address)).toBe('/'),
);

test('a change of group, or the loss of the account, applies to an open session', async () => {
  const email = await portal.addUser('Designer');
  const client = await portal.visitor().signIn(email);
  const user = '(select id from millrace.user_account where email = $1)';
  await portal.pool.query(`delete from millrace.group_member where user_id = ${user}`, [email]);
  expect((await client.get('/view')).status).toBe(403);
  await portal.pool.query(`delete from millrace.user_account where id = ${user}`, [email]);
  expect((await client.get('/view')).status).toBe(303);
});

test('adding a user needs the privilege, a new address and a known role', async () => {
  const user = { email: 'new@example.com', firstName: 'New', familyName: '', password: PASSWORD, role: 'editor' };
  const actor = await users.actor(await users.add(portal.context, user));
  expect([actor.name, actor.privileges.sort()]).toEqual(['New', ['edit', 'view']]);
  await expect(users.add({ ...portal.context, actor }, user)).rejects.toThrow('Your role does not allow');
  await expect(users.add(portal.context, { ...user, email: 'NEW@example.com' })).rejects.toMatchObject({
    details: ['There is already an account for "NEW@example.com".'],
  });
  await expect(users.add(portal.context, { ...user, role: 'owner' })).rejects.toMatchObject({
    details: [expect.stringContaining('There is no role "owner"')],
  });
});
