import { Logger, run, type Task } from 'graphile-worker';
import { JOBS_SCHEMA } from '../platform/database/schemas.js';
import type { JobName, JobPayload } from '../platform/jobs/enqueue.js';
import { faultLog } from '../platform/web/fault-log.js';
import type { JobsService } from './jobs.service.js';

const JOBS_AT_ONCE = 4;
const TIDY_MS = 15_000;

export interface Worker {
  /** Cancels the runs and imports in hand, and waits for them to end. */
  stop(): Promise<void>;
}

export async function startWorker(jobs: JobsService, databaseUrl: string): Promise<Worker> {
  const stopping = new AbortController();
  const taskList: Record<JobName, Task> = {
    activity: (payload) => jobs.activity((payload as JobPayload).id, stopping.signal),
    indexSegment: (payload) => jobs.indexSegment((payload as JobPayload).id),
  };
  const runner = await run({
    connectionString: databaseUrl,
    schema: JOBS_SCHEMA,
    concurrency: JOBS_AT_ONCE,
    maxPoolSize: JOBS_AT_ONCE + 1,
    noHandleSignals: true,
    parsedCronItems: [],
    taskList,
    logger: new Logger(() => (level, message, meta): void => {
      if (String(level) === 'error') faultLog.error({ err: meta?.error }, message);
    }),
  });
  const tidy = (): Promise<void> => jobs.tidy().catch((error: unknown) => faultLog.error(error));
  await tidy();
  const timer = setInterval(() => void tidy(), TIDY_MS);
  return {
    stop: async (): Promise<void> => {
      clearInterval(timer);
      stopping.abort();
      await runner.stop();
    },
  };
}
