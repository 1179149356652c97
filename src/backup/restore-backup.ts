import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { storeOf } from '../files/kept-files.js';
import { folderInUse, requireEmptyStore, takeStore } from '../files/own-store.js';
import { audit } from '../platform/audit/audit.js';
import { CLI_ACTOR } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { applyMigrations, refuseNewer } from '../platform/database/migrate.js';
import { ALL_SCHEMAS, RESTORING_SCHEMA } from '../platform/database/schemas.js';
import type { FileStore } from '../platform/files/file-store.js';
import { FolderStore } from '../platform/files/folder-store.js';
import { clusterIn } from '../platform/postgres/cluster.js';
import { keyFile } from '../platform/secrets/key.js';
import type { Settings } from '../platform/settings.js';
import { identifier, join, sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { clientProgram } from './client-programs.js';
import { restoreViews } from './database-views.js';
import { forEachFile } from './for-each-file.js';
import { holdWork } from './hold-work.js';
import type { Installation } from './make-backup.js';
import { verifiedManifest, type Manifest } from './manifest.js';

const RESTORE_OPTIONS = ['--exit-on-error', '--no-owner', '--no-privileges', '--no-tablespaces'];

const SCHEMAS = [...ALL_SCHEMAS, RESTORING_SCHEMA];

export interface VerifiedBackup {
  readonly store: FileStore;
  readonly manifest: Manifest;
}

interface Options {
  /** The original has done nothing since the backup, so its work can go on. */
  readonly resume?: boolean;
  readonly signal?: AbortSignal;
}

export async function verifyBackup(folder: string, signal?: AbortSignal): Promise<VerifiedBackup> {
  const store = new FolderStore(resolve(folder));
  return { store, manifest: await verifiedManifest(store, folder, signal) };
}

/** Two installations in one folder would each remove the other's files. */
export async function requireEmptyFolder(settings: Settings, { manifest }: VerifiedBackup): Promise<void> {
  if (manifest.files === null) return;
  const { dataDir, databaseUrl } = settings;
  if (existsSync(keyFile(settings)) || (databaseUrl && existsSync(clusterIn(dataDir).directory)))
    throw folderInUse(settings);
  await requireEmptyStore(settings);
}

/** All or nothing. Gives what the person who restores it should know, in sentences. */
export async function restoreBackup(
  into: Installation,
  backup: VerifiedBackup,
  options: Options = {},
): Promise<string[]> {
  const { settings, db, databaseUrl } = into;
  const { store, manifest } = backup;
  refuseNewer(db, manifest.migrations, 'The backup');
  await requireEmptyFolder(settings, backup);
  const key = await keyToWrite(settings, backup);
  const restore = await clientProgram('pg_restore', db, databaseUrl, manifest.dumpVersion);
  const files = (manifest.files ?? []).map((file) => ({ ...file, home: storeOf(settings, { ...file, root: null }) }));

  await claimEmptyDatabase(db);
  let wroteKey = false;
  try {
    await mkdir(settings.dataDir, { recursive: true, mode: 0o700 });
    if (key) await writeFile(keyFile(settings), key, { mode: 0o600, flag: 'wx', flush: true });
    wroteKey = key !== undefined;
    await forEachFile(files, async (file) => {
      await file.home.put(file.key, await store.get(file.copy.key), options.signal);
    });
    await store.withLocalPath(manifest.database.key, (path) =>
      text(restore.run([...RESTORE_OPTIONS, path], options.signal)),
    );
    await db.execute(sql`analyze`);
    return await db.transaction((inner) => complete({ ...into, db: inner }, manifest, options));
  } catch (error) {
    await db.execute(sql`drop schema if exists ${join(SCHEMAS.map((name) => identifier(name)))} cascade`);
    if (wroteKey) await rm(keyFile(settings), { force: true });
    await forEachFile(files, (file) => file.home.remove(file.key));
    throw error;
  }
}

async function keyToWrite(
  { secretKey, s3 }: Settings,
  { store, manifest }: VerifiedBackup,
): Promise<string | undefined> {
  const key = manifest.secretKey ? await text(await store.get(manifest.secretKey.key)) : undefined;
  if (!secretKey || !key) return key;
  if (secretKey === key.trim()) return undefined;
  throw new UserError(
    `MILLRACE_SECRET_KEY is not the backup's key. ${s3 ? 'Set' : 'Unset it, or set'} it to the text of the backup's secret.key.`,
  );
}

/** From here until `complete` commits, every other command refuses the database. */
function claimEmptyDatabase(pool: Database): Promise<void> {
  return pool.transaction(async (db) => {
    await db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.migration}, 0)`);
    if ((await db.execute(sql`select from pg_namespace where nspname in (${join(SCHEMAS)})`)) > 0) {
      throw new UserError(
        'The database already holds an installation. Restore into an empty data folder, or set DATABASE_URL to an empty database.',
      );
    }
    await db.execute(sql`create schema ${identifier(RESTORING_SCHEMA)}`);
  });
}

async function complete({ db, settings }: Installation, manifest: Manifest, { resume }: Options): Promise<string[]> {
  const notes = [...manifest.problems, ...(await restoreViews(db, manifest.views))];
  await applyMigrations(db);
  if (manifest.files) {
    // All are now in the installation's own store. Where they came from may still be the original's, and its to remove.
    await db.execute(sql`update millrace.stored_file set root = null where root is not null`);
    const keys = JSON.stringify(manifest.files.flatMap(({ area, key }) => (area === 'data' ? key : [])));
    await db.execute(sql`delete from millrace.upload where not ${keys}::jsonb ? (file ->> 'key')`);
  } else {
    notes.push('This backup holds only the database. The files and the key must be in their places already.');
  }
  if (!resume) notes.push(...(await holdWork(db)));
  const summary = `Restored the backup of ${manifest.time}.`;
  await audit(
    { actor: CLI_ACTOR, db },
    { kind: 'configuration', objectType: 'backup', objectId: null, objectName: 'Backup', summary },
  );
  await db.execute(sql`drop schema ${identifier(RESTORING_SCHEMA)}`);
  if (manifest.files) await takeStore(db, settings);
  return notes;
}
