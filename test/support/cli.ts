import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { afterFile } from './clean-up.js';
import { testDatabase } from './database.js';

export const PROGRAM = fileURLToPath(new URL('../../dist/bundle/millrace.js', import.meta.url));

const STACK_FRAME = /^\s+at .*:\d+:\d+\)?$/m;

export type Installation = Awaited<ReturnType<typeof testInstallation>>;

/** The built command line, with a database, a working folder and a data folder of its own. */
export async function testInstallation() {
  const { url, pool } = await testDatabase();
  const folder = mkdtempSync(join(tmpdir(), 'millrace-cli-'));
  afterFile(() => rmSync(folder, { recursive: true, force: true }));
  const env: NodeJS.ProcessEnv = {
    ...process.env,
    DATABASE_URL: url,
    MILLRACE_DATA_DIR: join(folder, 'data'),
    HOST: '127.0.0.1',
    NODE_ENV: undefined,
    // Far from UTC and not by whole hours, so a date that passes through local time shows.
    TZ: 'Pacific/Chatham',
  };

  async function call(...args: string[]) {
    const child = spawn(process.execPath, [PROGRAM, ...args], { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] });
    afterFile(() => child.kill('SIGKILL'));
    // Not `text`, which would drop a byte order mark.
    const [stdout, stderr] = await Promise.all([buffer(child.stdout), buffer(child.stderr), once(child, 'exit')]);
    return { status: child.exitCode, stdout: stdout.toString(), stderr: stderr.toString() };
  }

  /** Expects success, and gives standard output. */
  async function ok(...args: string[]) {
    const { status, stdout, stderr } = await call(...args);
    expect(status, `millrace ${args.join(' ')}\n${stderr}`).toBe(0);
    return stdout;
  }

  /** Expects a refusal in the user's words, and gives standard error. */
  async function refused(...args: string[]) {
    const { status, stdout, stderr } = await call(...args);
    expect(status, `millrace ${args.join(' ')}\n${stdout}${stderr}`).toBe(1);
    expect(stderr).not.toMatch(STACK_FRAME);
    return stderr;
  }

  /** Writes a file into the working folder, and gives its name back. */
  function file(name: string, content: string | Uint8Array) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
    return name;
  }

  return { url, pool, folder, env, call, ok, refused, file };
}
