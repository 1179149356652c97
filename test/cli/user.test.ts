import { expect, test } from 'vitest';
import { TokensService } from '../../src/access/tokens.service.js';
import { testInstallation } from '../support/cli.js';
import { testEngine } from '../support/engine.js';

const installation = await testInstallation();
const { ok, refused } = installation;
const tokens = (await testEngine(installation)).services.get(TokensService);
const EMAIL = 'script@example.com';

test('an account for a script is made, given a token, moved, disabled and deleted', async () => {
  await ok('user', 'add', EMAIL, '--first-name', 'Script', '--no-password');
  const token = (await ok('user', 'token', EMAIL, '--name', 'Nightly', '--days', '7')).trim();
  expect(await refused('user', 'set', EMAIL, '--groups', 'Editor')).toContain('Editors');
  await ok('user', 'set', EMAIL, '--groups', 'editors');
  expect((await tokens.actor(token))?.privileges).toContain('edit');
  await ok('user', 'revoke', EMAIL, '--name', 'nightly');
  expect(await tokens.actor(token)).toBeNull();
  expect(await ok('user', 'link', EMAIL)).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/password\?token=\S+\n$/);
  await ok('user', 'set', EMAIL, '--disable');
  expect(await ok('user', 'list')).toMatch(/script@example\.com +Script +Editors +disabled/);
  await ok('user', 'remove', EMAIL);
  expect(await refused('user', 'end-sessions', EMAIL)).toContain('no account');
});
