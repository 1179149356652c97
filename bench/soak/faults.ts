import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from '../../src/platform/sql.js';
import type { Random } from './random.js';
import type { Service } from './service.js';
import type { Site } from './site.js';

/** Gives the time from which Millrace can recover. */
type Inflict = (site: Site, random: Random) => Promise<Date>;

function ending(among: 'portals' | 'workers' | 'services', signal: NodeJS.Signals): Inflict {
  return async (site, random) => {
    const service = random.pick(site[among]) as Service;
    await service.ready();
    return service.end(signal);
  };
}

function restarting(stop: 'stop' | 'stopImmediately'): Inflict {
  return async ({ database }, random) => {
    await database[stop]();
    await sleep(random.between(0, 1000));
    await database.start();
    return new Date();
  };
}

/** As a network might, it breaks some of a process's connections and spares the others. */
const cutConnections: Inflict = async ({ database }, random) => {
  await database.rows(sql`
    select pg_terminate_backend(pid) from pg_stat_activity
    where usename = current_user and pid <> pg_backend_pid() and abs(hashint4(pid + ${random.between(0, 9999)})) % 3 = 0`);
  return new Date();
};

const FAULTS: Readonly<Record<string, Inflict>> = {
  'workers killed': ending('workers', 'SIGKILL'),
  'portals killed': ending('portals', 'SIGKILL'),
  'processes asked to stop': ending('services', 'SIGTERM'),
  'restarts of PostgreSQL': restarting('stop'),
  'immediate stops of PostgreSQL': restarting('stopImmediately'),
  'cuts of connections': cutConnections,
};

/** Each round has every kind once. */
export function faultsInOrder(random: Random, count: number): [string, Inflict][] {
  const kinds = Object.entries(FAULTS);
  const rounds = Array.from({ length: Math.ceil(count / kinds.length) }, () => random.shuffled(kinds));
  return rounds.flat().slice(0, count);
}
