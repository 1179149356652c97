import { spawnSync } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { readIfPresent, readPidFile, type Cluster } from './cluster.js';

/** An argument that tells this cluster's server from every other process, even after its folder is renamed. */
export async function identifyingArgument({ directory }: Cluster): Promise<string> {
  const { dev, ino } = await stat(directory, { bigint: true });
  return `--cluster-name=millrace-${dev}-${ino}-db`;
}

/** The id of the cluster's server, if it lives. After a kill or a reboot, the id on file may be another program's. */
export async function serverProcess(cluster: Cluster): Promise<number | undefined> {
  const pid = (await readPidFile(cluster))?.pid;
  if (!pid) return undefined;
  return (await commandLine(pid))?.includes(await identifyingArgument(cluster)) ? pid : undefined;
}

async function commandLine(pid: number): Promise<string | undefined> {
  // Small Linux images have no `ps`.
  if (process.platform === 'linux') return readIfPresent(`/proc/${pid}/cmdline`);
  return spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
}
