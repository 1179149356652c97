import { readSettings } from '../../platform/settings.js';
import { JobsService } from '../../worker/jobs.service.js';
import { startWorker } from '../../worker/start-worker.js';
import { withApplication } from '../application.js';
import { runAsService } from '../service.js';
import { say } from '../terminal.js';

export function work(): Promise<void> {
  return withApplication(async ({ services, context, databaseUrl }) => {
    const stopped = runAsService(context.db, readSettings());
    const worker = await startWorker(services.get(JobsService), databaseUrl);
    say('The worker is ready.');
    await stopped;
    await worker.stop();
  });
}
