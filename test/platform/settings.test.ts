import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { readSettings } from '../../src/platform/settings.js';
import { UserError } from '../../src/platform/user-error.js';

test('unset and empty variables give the defaults', () => {
  const defaults = {
    databaseUrl: undefined,
    dataDir: resolve('millrace-data'),
    host: '127.0.0.1',
    port: 3000,
    trustedProxies: 'loopback',
  };
  expect(readSettings({})).toEqual(defaults);
  expect(readSettings({ DATABASE_URL: '', MILLRACE_DATA_DIR: '', HOST: '', PORT: '' })).toEqual(defaults);
});

test('each setting is read', () => {
  const env = { DATABASE_URL: 'postgresql://me@db/books', MILLRACE_DATA_DIR: 'my data', HOST: '::', PORT: '8080' };
  expect(readSettings({ ...env, TRUSTED_PROXIES: '10.0.0.0/8' })).toEqual({
    databaseUrl: env.DATABASE_URL,
    dataDir: resolve('my data'),
    host: '::',
    port: 8080,
    trustedProxies: '10.0.0.0/8',
  });
});

test.each([
  ['PORT', 'eighty'],
  ['PORT', '65536'],
  ['PORT', '-1'],
  ['PORT', '80.5'],
  ['HOST', 'http://localhost'],
  ['HOST', 'localhost:3000'],
  ['DATABASE_URL', 'localhost/books'],
])('%s=%s is refused by name', (name, value) => {
  expect(() => readSettings({ [name]: value })).toThrow(UserError);
  expect(() => readSettings({ [name]: value })).toThrow(name);
});

test('the refusal of a DATABASE_URL does not show its password', () => {
  expect(() => readSettings({ DATABASE_URL: 'mysql://me:secret@db/books' })).toThrow(/^(?!.*secret)DATABASE_URL/);
});
