import { once } from 'node:events';
import { JobsService } from '../../worker/jobs.service.js';
import { startWorker } from '../../worker/start-worker.js';
import { withApplication } from '../application.js';
import { interruption, say } from '../terminal.js';

export function work(): Promise<void> {
  return withApplication(async ({ services, databaseUrl }) => {
    const stopped = once(interruption(), 'abort');
    const worker = await startWorker(services.get(JobsService), databaseUrl);
    say('The worker is ready.');
    await stopped;
    await worker.stop();
  });
}
