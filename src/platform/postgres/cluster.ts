import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';

/** Where a data folder keeps its private PostgreSQL. */
export interface Cluster {
  /** Closed to everyone but its owner, which is what keeps other users from the socket and the files. */
  readonly home: string;
  /** PostgreSQL's data directory, which also holds its socket. */
  readonly directory: string;
  readonly log: string;
}

/** The server opens no TCP port. The number only names the socket. */
export const PORT = 5432;
export const SOCKET_FILE = `.s.PGSQL.${PORT}`;
export const PID_FILE = 'postmaster.pid';

export const SUPERUSER = 'postgres';

/** Millrace's role, which is no superuser, and its database. */
export const APPLICATION = 'millrace';

export function clusterIn(dataDir: string): Cluster {
  const home = join(dataDir, 'postgres');
  return { home, directory: join(home, 'cluster'), log: join(home, 'server.log') };
}

/** Undefined where no cluster has been created. */
export async function majorVersion(cluster: Cluster): Promise<number | undefined> {
  const text = await readIfPresent(join(cluster.directory, 'PG_VERSION'));
  return text === undefined ? undefined : parseInt(text, 10);
}

/** What the server last wrote about itself. The file outlives a server that was killed. */
export async function readPidFile(cluster: Cluster): Promise<{ pid: number; ready: boolean } | undefined> {
  const lines = (await readIfPresent(join(cluster.directory, PID_FILE)))?.split('\n');
  return lines && { pid: Number(lines[0]), ready: lines[7]?.trim() === 'ready' };
}

export function isListening(socketFolder: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(join(socketFolder, SOCKET_FILE));
    socket.on('error', () => resolve(false));
    socket.on('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

export async function isReady(cluster: Cluster, socketFolder: string): Promise<boolean> {
  return (await readPidFile(cluster))?.ready === true && isListening(socketFolder);
}

export async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, 'utf8');
  } catch (error) {
    // ESRCH is what /proc answers for a process that ends during the read.
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}
