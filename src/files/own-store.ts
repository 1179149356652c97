import { Readable } from 'node:stream';
import type { Database } from '../platform/database/database.js';
import { dataFiles, placeOf, type StoreSettings } from '../platform/files/data-files.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { keptFiles } from './kept-files.js';

/** The latest time that a `Date` can hold. */
const EVER = new Date(8.64e15);

/** So that a bucket which an installation has taken is never empty. */
const MARKER = 'millrace.txt';

const TO_MOVE = 'To move them, make a backup and restore it.';

/**
 * A process with another store than the rest would put files where they cannot find them, and two installations in one
 * store would each remove the other's files. So the database names its bucket, and takes only an empty one.
 */
export async function requireOwnStore(pool: Database, settings: StoreSettings): Promise<void> {
  if (await isOwnStore(pool, settings)) return;
  await pool.transaction(async (db) => {
    await db.execute(sql`lock table millrace.bucket in exclusive mode`);
    if (await isOwnStore(db, settings)) return;
    if ((await keptFiles(db)).some(({ root }) => root === null)) throw filesInFolder();
    await requireEmptyStore(settings);
    await takeStore(db, settings);
  });
}

/** False for a bucket, where the database has none yet. Any other difference is refused. */
export async function isOwnStore(db: Database, settings: StoreSettings): Promise<boolean> {
  const [own] = await db.rows<{ place: string }>(sql`select place from millrace.bucket`);
  if (!own) return !settings.s3;
  if (own.place === placeOf(settings)) return true;
  throw new UserError(`This installation's files are in ${own.place}, so set MILLRACE_S3_BUCKET to that. ${TO_MOVE}`);
}

export async function requireEmptyStore(settings: StoreSettings): Promise<void> {
  if ((await dataFiles(settings).list('', EVER)[Symbol.asyncIterator]().next()).done) return;
  throw settings.s3
    ? new UserError(`${placeOf(settings)} is not empty. Set MILLRACE_S3_BUCKET to an empty bucket, or a new directory.`)
    : folderInUse(settings);
}

export function filesInFolder(): UserError {
  return new UserError(`This installation's files are in its data folder, so unset MILLRACE_S3_BUCKET. ${TO_MOVE}`);
}

export function folderInUse({ dataDir }: StoreSettings): UserError {
  return new UserError(`${dataDir} already holds an installation. Set MILLRACE_DATA_DIR to an empty folder.`);
}

/** The last step of a transaction, since the marker cannot be rolled back. */
export async function takeStore(db: Database, settings: StoreSettings): Promise<void> {
  await db.execute(sql`delete from millrace.bucket`);
  if (!settings.s3) return;
  await db.execute(sql`insert into millrace.bucket values (${placeOf(settings)})`);
  await dataFiles(settings).put(MARKER, Readable.from('An installation of Millrace keeps its files here.\n'));
}
