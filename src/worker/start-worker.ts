import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, run, type Runner, type Task, type TaskList } from 'graphile-worker';
import type { PoolConfig } from 'pg';
import { isDatabaseAway } from '../platform/database/away.js';
import { dataSourceOptions } from '../platform/database/options.js';
import { JOBS_SCHEMA } from '../platform/database/schemas.js';
import { whileInHand } from '../platform/jobs/abandoned.js';
import type { JobName, JobPayload } from '../platform/jobs/enqueue.js';
import { PatientPool } from '../platform/postgres/patient-pool.js';
import { faultLog } from '../platform/web/fault-log.js';
import type { JobsService } from './jobs.service.js';
import type { Chore } from './work.js';

/** In each lane. */
const JOBS_AT_ONCE = 4;

export interface Worker {
  /** Cancels the runs and imports in hand, and waits for them to end. */
  stop(): Promise<void>;
}

export async function startWorker(jobs: JobsService, databaseUrl: string): Promise<Worker> {
  const stopping = new AbortController();
  // Every chore, run and import listens to it.
  setMaxListeners(0, stopping.signal);
  const activity = task((id) => jobs.activity(id, stopping.signal));
  // Runs have slots of their own, since they keep them while they wait for one another.
  const lanes: Partial<Record<JobName, Task>>[] = [
    { analysis: activity },
    { activity, indexSegment: task((id) => jobs.indexSegment(id)) },
  ];
  const pgPool = queuePool(databaseUrl, lanes.length);
  const runners: Runner[] = [];
  const stop = async (chores: readonly Promise<void>[]): Promise<void> => {
    stopping.abort();
    await Promise.all([
      ...runners.map((runner) => runner.stop().catch((error: unknown) => logFault(error, 'The queue failed to stop'))),
      ...chores,
    ]);
    await pgPool.end();
  };
  try {
    for (const taskList of lanes) runners.push(await takeJobs(pgPool, taskList));
  } catch (error) {
    await stop([]);
    throw error;
  }
  const chores = jobs.work.chores.map(({ seconds, chore }) => repeat(chore, seconds, stopping.signal));
  faultLog.info('Taking jobs');
  return { stop: () => stop(chores) };
}

function takeJobs(pgPool: PatientPool, taskList: TaskList): Promise<Runner> {
  return run({
    pgPool,
    schema: JOBS_SCHEMA,
    concurrency: JOBS_AT_ONCE,
    noHandleSignals: true,
    parsedCronItems: [],
    taskList,
    logger: new Logger(() => (level, message, meta): void => {
      if (String(level) === 'error') logFault(meta?.error, message);
    }),
  });
}

function task(work: (id: number) => Promise<void>): Task {
  return (payload, helpers) =>
    helpers.withPgClient((line) => whileInHand(line, helpers.job.id, () => work((payload as JobPayload).id)));
}

/** In each lane one connection listens for new jobs, and each job in hand holds another. */
function queuePool(url: string, lanes: number): PatientPool {
  const max = lanes * (JOBS_AT_ONCE + 1);
  const options = { ...(dataSourceOptions(url).extra as PoolConfig), connectionString: url, max };
  return new PatientPool(options).on('error', (error) => logFault(error, 'An idle connection failed'));
}

/** That the database is away is logged once, by its watch. */
function logFault(error: unknown, message: string): void {
  if (!isDatabaseAway(error)) faultLog.error({ err: error }, message);
}

async function repeat(chore: Chore, seconds: number, stopping: AbortSignal): Promise<void> {
  do {
    await chore(stopping).catch((error: unknown) => logFault(error, 'A chore failed'));
  } while (await sleep(seconds * 1000, true, { signal: stopping }).catch(() => false));
}
