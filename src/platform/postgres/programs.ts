import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Account } from './account.js';

export const MIN_VERSION = 15;

/** One installation of PostgreSQL's server programs. */
export interface Programs {
  readonly folder: string;
  readonly version: number;
}

/** Folders that hold one installation for each version: Debian's, Red Hat's, and Homebrew's. */
const VERSIONED_FOLDERS: readonly (readonly [parent: string, name: RegExp])[] = [
  ['/usr/lib/postgresql', /^\d+$/],
  ['/usr', /^pgsql-\d+$/],
  ['/opt/homebrew/opt', /^postgresql(@\d+)?$/],
  ['/usr/local/opt', /^postgresql(@\d+)?$/],
  ['/home/linuxbrew/.linuxbrew/opt', /^postgresql(@\d+)?$/],
];

const CONDA_HOMES = ['miniforge3', 'miniconda3', 'anaconda3', 'micromamba'];

/** The installations that are recent enough and that the account can run: those on PATH, then the newest first. */
export async function findPrograms(account: Account): Promise<Programs[]> {
  const folders = candidateFolders()
    .filter((folder) => existsSync(join(folder, 'postgres')))
    .map((folder) => dirname(realpathSync(join(folder, 'postgres'))))
    .filter((folder) => existsSync(join(folder, 'initdb')));
  const found = await Promise.all(
    [...new Set(folders)].map(async (folder) => ({
      folder,
      version: await versionOf(join(folder, 'postgres'), account),
    })),
  );
  return found.filter(({ version }) => version >= MIN_VERSION);
}

/** The oldest that is new enough, since a newer one may write statements that the server does not know. */
export async function findClientProgram(
  name: string,
  leastVersion: number,
): Promise<{ path: string; version: number } | undefined> {
  const paths = candidateFolders()
    .map((folder) => join(folder, name))
    .filter((path) => existsSync(path));
  const found = await Promise.all(
    [...new Set(paths)].map(async (path) => ({ path, version: await versionOf(path, undefined) })),
  );
  return found.filter(({ version }) => version >= leastVersion).sort((a, b) => a.version - b.version)[0];
}

function candidateFolders(): string[] {
  const versioned = VERSIONED_FOLDERS.flatMap(([parent, name]) =>
    (existsSync(parent) ? readdirSync(parent) : [])
      .filter((entry) => name.test(entry))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((entry) => join(parent, entry)),
  );
  const conda = [process.env.CONDA_PREFIX ?? '/opt/conda', ...CONDA_HOMES.map((name) => join(homedir(), name))];
  const path = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return [...path, ...[...versioned, ...conda].map((prefix) => join(prefix, 'bin'))];
}

/** Zero for a program that does not run. */
async function versionOf(path: string, account: Account): Promise<number> {
  try {
    const { stdout } = await promisify(execFile)(path, ['--version'], { ...account, cwd: '/' });
    return Number(/\(PostgreSQL\) (\d+)/.exec(stdout)?.[1] ?? 0);
  } catch {
    return 0;
  }
}

export interface Launch {
  readonly programs: Programs;
  readonly account: Account;
  /** The data directory. */
  readonly directory: string;
  /** The file that the program's output is added to. */
  readonly log: string;
}

/**
 * Starts a program on a data directory, in a session of its own so that Ctrl+C in a terminal does not reach it.
 * A borrowed account cannot walk down to the directory, through /root for one, so it inherits the directory open and
 * names it by its descriptor. No folder's permissions have to change.
 */
export function launch(
  { programs, account, directory, log }: Launch,
  program: 'initdb' | 'postgres',
  args: readonly string[],
  input?: string,
): ChildProcess {
  const output = openSync(log, 'a', 0o600);
  const opened = openSync(directory, 'r');
  try {
    const child = spawn(join(programs.folder, program), args, {
      ...account,
      cwd: '/',
      detached: true,
      stdio: [input === undefined ? 'ignore' : 'pipe', output, output, opened],
      env: {
        PATH: process.env.PATH,
        LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
        LC_ALL: 'C',
        TZ: 'UTC',
        PGDATA: account ? '/proc/self/fd/3' : directory,
      },
    });
    // A program that ends without reading its input reports why in its status and log.
    child.stdin?.on('error', () => undefined).end(input);
    return child;
  } finally {
    closeSync(output);
    closeSync(opened);
  }
}
