import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { keptFiles, storeOf, type KeptFile } from '../files/kept-files.js';
import { filesInFolder, isOwnStore } from '../files/own-store.js';
import { whileBackingUp } from '../platform/database/backup-lock.js';
import type { Database } from '../platform/database/database.js';
import { appliedMigrations } from '../platform/database/migrate.js';
import { ALL_SCHEMAS } from '../platform/database/schemas.js';
import type { FileStore } from '../platform/files/file-store.js';
import { FolderStore } from '../platform/files/folder-store.js';
import { existingKey } from '../platform/secrets/key.js';
import type { Settings } from '../platform/settings.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { clientProgram, ProgramError, type ClientProgram } from './client-programs.js';
import { saveViews } from './database-views.js';
import { forEachFile } from './for-each-file.js';
import { FORMAT, noneIfAbsent, writeManifest, type CopiedFile, type Manifest } from './manifest.js';

/** `pg_dump` fails if a table is published between the snapshot and its taking of locks. */
const ATTEMPTS = 3;

const DUMP_OPTIONS = [
  '--format=custom',
  '--compress=1',
  '--no-unlogged-table-data',
  // Whoever has signed out since must not be signed in again by a restore.
  '--exclude-table-data=millrace.session',
  ...ALL_SCHEMAS.map((schema) => `--schema=${schema}`),
];

export interface Installation {
  readonly settings: Settings;
  readonly databaseUrl: string;
  /** The pool. */
  readonly db: Database;
}

interface Options {
  readonly databaseOnly?: boolean;
  readonly signal?: AbortSignal;
}

type Snapshot = Pick<Manifest, 'time' | 'migrations' | 'database' | 'views'> & {
  readonly kept: readonly KeptFile[];
  readonly hasSecrets: boolean;
};

/** The folder gets its name only when the backup is whole. */
export async function makeBackup(from: Installation, folder: string, options: Options = {}): Promise<Manifest> {
  const path = resolve(folder);
  if ((await readdir(path).catch(() => [])).length > 0)
    throw new UserError(`${folder} is not empty, and a backup replaces nothing. Name a new folder.`);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${path}.part-`);
  try {
    const manifest = await whileBackingUp(from.db, (line) =>
      fill(new FolderStore(draft), { ...from, db: line }, options),
    );
    await rename(draft, path);
    return manifest;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** An upgrade changes no file, so none is copied. */
export async function backUpBeforeUpgrade(from: Installation): Promise<void> {
  const time = new Date().toISOString().replace(/:|\.\d+/g, '');
  const folder = join(from.settings.dataDir, 'backups', `before-upgrade-${time}`);
  await makeBackup(from, folder, { databaseOnly: true }).catch((error: Error) => {
    const details = [error.message, ...(error instanceof UserError ? error.details : [])];
    throw new UserError('The database could not be backed up, so it has not been upgraded.', details);
  });
  faultLog.warn({ folder }, 'Backed up the database before upgrading it');
}

async function fill(
  backup: FileStore,
  { settings, databaseUrl, db }: Installation,
  options: Options,
): Promise<Manifest> {
  if (!options.databaseOnly && !(await isOwnStore(db, settings))) throw filesInFolder();
  const dump = await clientProgram('pg_dump', db, databaseUrl);
  const { kept, hasSecrets, ...snapshot } = await takeSnapshot(backup, db, dump, options);
  const key = options.databaseOnly ? undefined : await existingKey(settings);
  const { files, problems } = await copyFiles(backup, settings, kept, options.signal);
  if (hasSecrets && !key)
    problems.unshift('There is neither secret.key nor MILLRACE_SECRET_KEY for the saved passwords.');
  const manifest: Manifest = {
    format: FORMAT,
    ...snapshot,
    dumpVersion: dump.version,
    secretKey: key ? await backup.put('secret.key', Readable.from(`${key}\n`)) : null,
    files: options.databaseOnly ? null : files,
    problems,
  };
  await writeManifest(backup, manifest);
  return manifest;
}

/** The dump, the views and the list of files are all as of one moment. */
async function takeSnapshot(
  backup: FileStore,
  line: Database,
  dump: ClientProgram,
  options: Options,
): Promise<Snapshot> {
  const take = async (db: Database): Promise<Snapshot> => {
    await db.execute(sql`set local idle_in_transaction_session_timeout = 0`);
    const { id, time } = await db.row<{ id: string; time: Date }>(
      sql`select pg_export_snapshot() as id, now() as time`,
    );
    return {
      time: time.toISOString(),
      migrations: await appliedMigrations(db),
      views: await saveViews(db),
      database: await backup.put('database.dump', dump.run([...DUMP_OPTIONS, `--snapshot=${id}`], options.signal)),
      kept: options.databaseOnly ? [] : await keptFiles(db),
      hasSecrets: !options.databaseOnly && (await db.execute(sql`select from millrace.secret limit 1`)) > 0,
    };
  };
  for (let attempt = 1; ; attempt++) {
    try {
      return await line.snapshot(take);
    } catch (error) {
      if (!(error instanceof ProgramError) || attempt === ATTEMPTS) throw error;
    }
  }
}

/** One lost file must not prevent every backup from then on, so it is reported and the rest are copied. */
async function copyFiles(
  backup: FileStore,
  settings: Settings,
  kept: readonly KeptFile[],
  signal?: AbortSignal,
): Promise<{ files: CopiedFile[]; problems: string[] }> {
  const [files, problems]: [CopiedFile[], string[]] = [[], []];
  await forEachFile(kept, async (file) => {
    const { area, key, root, hash, isPassing } = file;
    const subject = `The stored file ${key}${root === null ? '' : ` in ${root}`}`;
    const content = await storeOf(settings, file).get(key).catch(noneIfAbsent);
    if (!content && !isPassing) problems.push(`${subject} is missing.`);
    if (!content) return;
    const copy = await backup.put(`files/${area}/${key}`, content, signal);
    if (hash !== null && hash !== copy.hash) problems.push(`${subject} has been changed since it was stored.`);
    files.push({ area, key, copy });
  });
  return { files, problems };
}
