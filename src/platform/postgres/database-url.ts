import type { Settings } from '../settings.js';
import { UserError } from '../user-error.js';
import { APPLICATION, clusterIn, isReady, majorVersion, PORT, readPidFile } from './cluster.js';
import { socketFolder } from './socket-folder.js';

type DatabaseSettings = Pick<Settings, 'databaseUrl' | 'dataDir'>;

const FOLDER_PROBLEMS: Partial<Record<string, string>> = {
  EACCES: 'you do not have permission',
  EPERM: 'you do not have permission',
  EROFS: 'its disk is read-only',
  ENOSPC: 'its disk is full',
  ENOTDIR: 'part of its path is a file',
  EEXIST: 'part of its path is a file',
  ENAMETOOLONG: 'its path is too long',
};

/** `DATABASE_URL`, or else the address of the data folder's private database, which is created and started on need. */
export async function resolveDatabaseUrl({ databaseUrl, dataDir }: DatabaseSettings): Promise<string> {
  if (databaseUrl) return databaseUrl;
  if (process.platform === 'win32') {
    throw new UserError('The private database needs Linux or macOS. On Windows, use WSL or set DATABASE_URL.');
  }
  return explainingFolderProblems(dataDir, async () => {
    const cluster = clusterIn(dataDir);
    const host = await socketFolder(cluster);
    if (!(await isReady(cluster, host))) {
      // Loaded on need: nearly every command finds the server running.
      const { startCluster } = await import('./start.js');
      await startCluster(cluster, host);
    }
    // The port and SSL mode are spelt out so that PGPORT and PGSSLMODE, set for another server, do not apply.
    return `postgres://${APPLICATION}@localhost:${PORT}/${APPLICATION}?host=${encodeURIComponent(host)}&sslmode=disable`;
  });
}

/** Starts the private database again if it was killed. One that was stopped on purpose has removed its pid file. */
export async function revivePrivateDatabase(settings: DatabaseSettings): Promise<void> {
  if (!settings.databaseUrl && (await readPidFile(clusterIn(settings.dataDir)))?.ready)
    await resolveDatabaseUrl(settings);
}

/** Stops the data folder's private database. False where it was not running. Refuses one in use, unless forced. */
export function stopPrivateDatabase({ dataDir }: Pick<Settings, 'dataDir'>, { force = false } = {}): Promise<boolean> {
  return explainingFolderProblems(dataDir, async () => {
    const cluster = clusterIn(dataDir);
    if ((await majorVersion(cluster)) === undefined) return false;
    const { stopCluster } = await import('./stop.js');
    return stopCluster(cluster, await socketFolder(cluster), force);
  });
}

async function explainingFolderProblems<T>(dataDir: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const problem = FOLDER_PROBLEMS[(error as NodeJS.ErrnoException).code ?? ''];
    throw problem ? new UserError(`The data folder ${dataDir} cannot be used: ${problem}.`) : error;
  }
}
