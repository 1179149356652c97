import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, lchown, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../user-error.js';
import { clusterAccount, type Account } from './account.js';
import { isListening, isReady, majorVersion, PID_FILE, readIfPresent, SOCKET_FILE, type Cluster } from './cluster.js';
import { configuration, CONFIGURATION_FILE, thisMachine } from './configuration.js';
import { createCluster } from './create.js';
import { loggedFailure } from './failure.js';
import { PATIENCE_MS, POLL_MS, withClusterLock } from './lock.js';
import { findPrograms, launch, type Programs } from './programs.js';
import { identifyingArgument, serverProcess } from './server-process.js';

/** What PostgreSQL logs while the sessions of a killed server are still ending. */
const SESSIONS_LINGER = 'pre-existing shared memory block';
const LINGER_MS = 30_000;

/** Creates the cluster if there is none, and returns once it takes connections. */
export async function startCluster(cluster: Cluster, socketFolder: string): Promise<void> {
  await mkdir(cluster.home, { recursive: true, mode: 0o700 });
  await chmod(cluster.home, 0o700);
  await withClusterLock(cluster, async () => {
    if (!existsSync(cluster.directory)) await createCluster(cluster);
    if (await becomesReady(cluster, socketFolder, () => isAlive(cluster, socketFolder))) return;
    const giveUpAt = Date.now() + LINGER_MS;
    if (existsSync(cluster.log)) await rename(cluster.log, `${cluster.log}.previous`);
    while (!(await startServer(cluster, socketFolder))) {
      const lingering = (await readIfPresent(cluster.log))?.includes(SESSIONS_LINGER);
      if (!lingering || Date.now() > giveUpAt) {
        throw await loggedFailure('The private database did not start.', cluster.log);
      }
      await rm(cluster.log);
      await sleep(250);
    }
  });
}

/** The socket also answers for a server in another container, whose process cannot be seen from here. */
async function isAlive(cluster: Cluster, socketFolder: string): Promise<boolean> {
  return (await isListening(socketFolder)) || (await serverProcess(cluster)) !== undefined;
}

async function becomesReady(
  cluster: Cluster,
  socketFolder: string,
  alive: () => boolean | Promise<boolean>,
): Promise<boolean> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  while (await alive()) {
    if (await isReady(cluster, socketFolder)) return true;
    if (Date.now() > giveUpAt) throw await loggedFailure('The private database does not answer.', cluster.log);
    await sleep(POLL_MS);
  }
  return false;
}

async function startServer(cluster: Cluster, socketFolder: string): Promise<boolean> {
  const { directory, log } = cluster;
  const account = await clusterAccount(directory);
  const programs = await programsFor(cluster, account);
  // Copying a folder can widen its permissions, and PostgreSQL then refuses it.
  await chmod(directory, 0o700);
  await writeConfiguration(directory, account);
  // PostgreSQL would take any process that now has the dead server's id for a live server.
  for (const name of [PID_FILE, `${SOCKET_FILE}.lock`]) await rm(join(directory, name), { force: true });

  const server = launch({ programs, account, directory, log }, 'postgres', [await identifyingArgument(cluster)]);
  await once(server, 'spawn');
  server.unref();
  return becomesReady(cluster, socketFolder, () => server.exitCode === null && server.signalCode === null);
}

async function writeConfiguration(directory: string, account: Account): Promise<void> {
  const path = join(directory, CONFIGURATION_FILE);
  // Made anew, so that root never writes through a link that the borrowed account left there.
  await rm(path, { force: true });
  await writeFile(path, configuration(thisMachine()), { mode: 0o600, flag: 'wx' });
  if (account) await lchown(path, account.uid, account.gid);
}

/** Only the major version that made a cluster can open it. */
async function programsFor(cluster: Cluster, account: Account): Promise<Programs> {
  const needed = await majorVersion(cluster);
  if (needed === undefined) {
    throw new UserError(`${cluster.directory} is not a whole PostgreSQL cluster. Restore it from a backup.`);
  }
  const installed = await findPrograms(account);
  const match = installed.find(({ version }) => version === needed);
  if (match) return match;
  const found = installed.length > 0 ? ` (found: ${installed.map(({ version }) => version).join(', ')})` : '';
  throw new UserError(
    `The private database in ${cluster.directory} was made by PostgreSQL ${needed}, which is not installed${found}. ` +
      `Install version ${needed}, or convert the database with pg_upgrade.`,
  );
}
