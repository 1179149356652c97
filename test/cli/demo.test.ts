import { expect, test } from 'vitest';
import { testInstallation } from '../support/cli.js';
import { startServer } from '../support/server.js';

const millrace = await testInstallation();

test('serve --demo loads and runs the demo once', async () => {
  await (await startServer(millrace, '--demo')).stop();
  await (await startServer(millrace, '--demo')).stop();
  expect(JSON.parse(await millrace.ok('recordsets', 'Mismatches', '--json'))).toMatchObject([
    { status: 'complete', records: 7 },
  ]);
});
