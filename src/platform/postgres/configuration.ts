import { existsSync, statfsSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { PORT } from './cluster.js';

/** Included by postgresql.conf, and written afresh at each start because the folder may have moved to another machine. */
export const CONFIGURATION_FILE = 'millrace.conf';

export interface Machine {
  readonly memoryBytes: number;
  readonly cores: number;
  /** The size of /dev/shm, where there is one. */
  readonly sharedMemoryBytes: number | undefined;
}

export function thisMachine(): Machine {
  const shm = existsSync('/dev/shm') ? statfsSync('/dev/shm') : undefined;
  return {
    memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    cores: availableParallelism(),
    sharedMemoryBytes: shm && shm.blocks * shm.bsize,
  };
}

export function configuration({ memoryBytes, cores, sharedMemoryBytes }: Machine): string {
  const share = (fraction: number, leastMb: number, mostMb: number): string =>
    `${Math.min(mostMb, Math.max(leastMb, Math.floor((memoryBytes * fraction) / 2 ** 20)))}MB`;
  const values = {
    listen_addresses: '',
    port: PORT,
    // Relative to the data directory, so the length of its path does not matter to the server.
    unix_socket_directories: '.',
    unix_socket_permissions: '0700',
    max_connections: 200,
    // A statement locks every partition that it reads.
    max_locks_per_transaction: 1024,
    // Ends the statement of a command that was killed.
    client_connection_check_interval: '2s',

    shared_buffers: share(1 / 4, 32, 16_384),
    effective_cache_size: share(3 / 4, 128, Infinity),
    work_mem: share(1 / 96, 4, 1024),
    maintenance_work_mem: share(1 / 16, 32, 2048),
    // Containers often have a /dev/shm of 64 MB, which one parallel hash join overflows.
    dynamic_shared_memory_type: (sharedMemoryBytes ?? Infinity) < memoryBytes / 4 ? 'sysv' : 'posix',
    random_page_cost: 1.1,

    max_worker_processes: Math.min(cores, 256) + 8,
    max_parallel_workers: Math.min(cores, 256),
    max_parallel_workers_per_gather: Math.min(cores, 8),
    max_parallel_maintenance_workers: Math.min(cores, 4),

    // With no replica to feed, a table that is filled as it is created is flushed once, not logged as well.
    wal_level: 'minimal',
    max_wal_senders: 0,
    max_wal_size: '4GB',

    log_checkpoints: 'off',
    // Statements hold users' values.
    log_min_error_statement: 'panic',
  };
  const lines = Object.entries(values).map(([name, value]) => `${name} = '${value}'\n`);
  return `# Millrace rewrites this file at each start. Change a setting with ALTER SYSTEM.\n${lines.join('')}`;
}
