import { createHash } from 'node:crypto';
import { lstat, lutimes, mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '../user-error.js';
import { SOCKET_FILE, type Cluster } from './cluster.js';

/** The longest socket address on macOS. Linux allows four bytes more. */
const MAX_SOCKET_PATH = 103;

const HOUR_MS = 3_600_000;

const renewedLinks = new Set<string>();

/** A path to the cluster's directory that is short enough for a socket address: its own, or else a link to it. */
export async function socketFolder({ directory }: Cluster): Promise<string> {
  if (Buffer.byteLength(join(directory, SOCKET_FILE)) <= MAX_SOCKET_PATH) return directory;
  const name = createHash('sha256').update(directory).digest('hex').slice(0, 32);
  // Not the system's temporary folder, whose own path may be long.
  const link = join('/tmp', `millrace-${process.geteuid?.()}`, name);
  await renewLink(link, directory);
  if (!renewedLinks.has(link)) {
    renewedLinks.add(link);
    // Systems clear old files out of /tmp, and a portal runs for months. A failure shows at its next connection.
    setInterval(() => void renewLink(link, directory).catch(() => undefined), HOUR_MS).unref();
  }
  return link;
}

async function renewLink(link: string, target: string): Promise<void> {
  const folder = dirname(link);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const found = await lstat(folder);
  if (!found.isDirectory() || found.uid !== process.geteuid?.() || (found.mode & 0o077) !== 0) {
    throw new UserError(`${folder} is not yours alone. Remove it, or choose a MILLRACE_DATA_DIR with a shorter path.`);
  }
  try {
    await symlink(target, link);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    await lutimes(link, new Date(), new Date());
  }
}
