import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const BUILT = fileURLToPath(new URL('dist/', import.meta.url));

// `tsc` emits despite type errors, so one test can be run in the middle of a change. `npm test` stops at them.
if (
  process.env.MILLRACE_TEST_BUILT !== '1' &&
  spawnSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' }).status
)
  console.warn('The build has errors. Testing what it emitted.');

export default defineConfig({
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  // Tests run the built program, loaded by Node itself: Vitest would take seconds to load the source for each file.
  resolve: { alias: [{ find: /^(?:\.\.\/)+((?:src|bench|migrations)\/.*\.js)$/, replacement: `${BUILT}$1` }] },
  test: {
    server: { deps: { external: [/\/dist\/(src|bench|migrations)\//] } },
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // A worker's files share its process, so it loads the program and its libraries once.
    isolate: false,
    setupFiles: 'test/support/each-file.ts',
    // Each file opens pools of its own, and the server's connections are limited.
    maxWorkers: Math.min(availableParallelism(), 4),
    expect: { poll: { timeout: 20_000 } },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
