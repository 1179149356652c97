import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, chown, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { identifier, sql } from '../sql.js';
import { UserError } from '../user-error.js';
import { serverAccount } from './account.js';
import { APPLICATION, SUPERUSER, type Cluster } from './cluster.js';
import { CONFIGURATION_FILE } from './configuration.js';
import { loggedFailure } from './failure.js';
import { findPrograms, launch, MIN_VERSION, type Launch } from './programs.js';

const DRAFT_PREFIX = 'draft-';

const INITDB_OPTIONS = [
  `--username=${SUPERUSER}`,
  '--encoding=UTF8',
  '--locale=C',
  '--auth-local=trust',
  '--auth-host=reject',
  '--no-instructions',
];

const FIRST_STATEMENTS = [
  // Fails on a server that was built without ICU.
  sql`select upper('a' collate "und-x-icu")`,
  sql`create role ${identifier(APPLICATION)} login createdb`,
  sql`create database ${identifier(APPLICATION)} owner ${identifier(APPLICATION)}`,
];

/** Builds the cluster under another name and renames it, so that an interruption never leaves half of one. */
export async function createCluster(cluster: Cluster): Promise<void> {
  const account = await serverAccount();
  const [programs] = await findPrograms(account);
  if (!programs) {
    throw new UserError(
      `PostgreSQL ${MIN_VERSION} or later is not installed. "npm start" installs it, or set DATABASE_URL to use a server.`,
    );
  }
  await removeDrafts(cluster);
  const directory = await mkdtemp(join(cluster.home, DRAFT_PREFIX));
  if (account) await chown(directory, account.uid, account.gid);
  await initialise({ programs, account, directory, log: cluster.log });
  await rename(directory, cluster.directory);
}

async function initialise(draft: Launch): Promise<void> {
  const finish = async (child: ChildProcess): Promise<void> => {
    const [status] = (await once(child, 'exit')) as [number | null];
    if (status !== 0) throw await loggedFailure('The private database could not be created.', draft.log);
  };
  await finish(launch(draft, 'initdb', INITDB_OPTIONS));
  const statements = FIRST_STATEMENTS.map(({ text }) => `${text}\n`).join('');
  await finish(launch(draft, 'postgres', ['--single', '-c', 'exit_on_error=on', 'postgres'], statements));
  await appendFile(join(draft.directory, 'postgresql.conf'), `include '${CONFIGURATION_FILE}'\n`, { flush: true });
}

async function removeDrafts({ home }: Cluster): Promise<void> {
  const drafts = (await readdir(home)).filter((name) => name.startsWith(DRAFT_PREFIX));
  for (const name of drafts) await rm(join(home, name), { recursive: true, force: true, maxRetries: 5 });
}
