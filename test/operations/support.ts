import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, inject } from 'vitest';
import { stopPrivateDatabase } from '../../src/platform/postgres/database-url.js';
import { readSettings } from '../../src/platform/settings.js';
import { identifier, sql } from '../../src/platform/sql.js';
import { afterFile } from '../support/clean-up.js';
import { PROGRAM } from '../support/cli.js';
import { execute, uniqueName, withDatabase } from '../support/database-server.js';

/** A database that has never been migrated. */
export async function emptyDatabase() {
  const { serverUrl, template } = inject('postgres');
  const name = uniqueName(template);
  await execute(serverUrl, sql`create database ${identifier(name)} template template0 encoding 'UTF8'`);
  afterFile(() => execute(serverUrl, sql`drop database ${identifier(name)} with (force)`));
  return withDatabase(serverUrl, name);
}

/** The command line on a data folder that does not exist yet, with a private database unless `more` names one. */
export function emptyFolder(more: NodeJS.ProcessEnv = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-operations-'));
  const env = { ...process.env, DATABASE_URL: '', MILLRACE_DATA_DIR: join(folder, 'data'), ...more };
  const settings = readSettings(env);
  afterFile(async () => {
    if (existsSync(settings.dataDir)) await stopPrivateDatabase(settings, { force: true });
    rmSync(folder, { recursive: true });
  });
  const expecting =
    (status: number) =>
    (...args: string[]) =>
      new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) =>
        execFile(process.execPath, [PROGRAM, ...args], { cwd: folder, env }, (error, stdout, stderr) =>
          resolve({ code: error?.code ?? 0, stdout, stderr }),
        ),
      ).then(({ code, stdout, stderr }) => {
        expect(code, `millrace ${args.join(' ')}\n${stderr}`).toBe(status);
        return stdout + stderr;
      });
  return { folder, env, settings, ok: expecting(0), refused: expecting(1) };
}
