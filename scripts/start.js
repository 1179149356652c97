import { handOver } from './run.js';
import { ensurePostgres, installAndBuild } from './set-up.js';

installAndBuild();
if (!process.env.DATABASE_URL) await ensurePostgres();
await handOver('dist/bundle/millrace.js', ['serve', '--demo', ...process.argv.slice(2)]);
