import { handOver } from './run.js';
import { ensurePostgres, installAndBuild } from './set-up.js';

installAndBuild();
await ensurePostgres();
await handOver('dist/bench/soak/main.js', process.argv.slice(2));
