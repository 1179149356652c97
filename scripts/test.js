import { handOver } from './run.js';
import { ensureChromium, ensurePostgres, ensureTestServers, installAndBuild } from './set-up.js';

installAndBuild();
// Even with DATABASE_URL set, some tests make private databases.
await ensurePostgres();
await ensureChromium();
await ensureTestServers();
await handOver('node_modules/vitest/vitest.mjs', ['run', ...process.argv.slice(2)], { MILLRACE_TEST_BUILT: '1' });
