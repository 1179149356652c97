import { handOver } from './run.js';
import { ensureChromium, ensurePostgres, ensureS3Server, ensureTestServers, installAndBuild } from './set-up.js';

const S3_TESTS = 'test/operations/s3.test.ts';

installAndBuild();
// Even with DATABASE_URL set, some tests make private databases.
await ensurePostgres();
await ensureChromium();
await ensureTestServers();
const leftOut = (await ensureS3Server()) ? [] : ['--exclude', S3_TESTS];
if (leftOut.length > 0) process.on('exit', () => console.error(`${S3_TESTS} was not run: it needs SeaweedFS.`));
await handOver('node_modules/vitest/vitest.mjs', ['run', ...leftOut, ...process.argv.slice(2)], {
  MILLRACE_TEST_BUILT: '1',
});
