import { expect, test } from 'vitest';
import { testInstallation } from '../support/cli.js';

const { ok, refused, pool } = await testInstallation();

test('config lists, sets, audits and resets a setting, and refuses a bad one', async () => {
  await ok('config', 'timeZone', 'america/new_york');
  expect(await ok('config')).toMatch(/^timeZone: America\/New_York$[^]*^keepLogsForDays: 90$/m);
  const { rows } = await pool.query("select changes from millrace.audit_entry where object_type = 'system'");
  expect(rows).toMatchObject([{ changes: [{ label: 'Time Zone', from: 'UTC', to: 'America/New_York' }] }]);
  expect(await refused('config', 'timeZone', 'EST')).toContain('the name of a place');
  expect(await refused('config', 'timeZon')).toContain('Did you mean "timeZone"?');
  await ok('config', 'timeZone', '');
  expect(await ok('config', 'timeZone')).toBe('UTC\n');
});

test('config takes a list of hosts, and a locale in any spelling', async () => {
  await ok('config', 'allowedHosts', 'API.example.com, *.example.org:8443');
  await ok('config', 'locale', 'en_gb');
  const { rows } = await pool.query('select allowed_hosts, locale from millrace.system');
  expect(rows).toEqual([{ allowed_hosts: ['api.example.com', '*.example.org:8443'], locale: 'en-GB' }]);
  expect(await refused('config', 'allowedHosts', 'https://example.com/')).toContain('with no http:// or path');
});
