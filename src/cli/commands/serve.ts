import type { AddressInfo } from 'node:net';
import { SetupService } from '../../access/setup.service.js';
import { DemoService } from '../../demo/demo.service.js';
import { Requests } from '../../monitoring/requests.js';
import { CLI_ACTOR } from '../../platform/context.js';
import { Database } from '../../platform/database/database.js';
import { resolveDatabaseUrl } from '../../platform/postgres/database-url.js';
import { readSettings, type Settings } from '../../platform/settings.js';
import { UserError } from '../../platform/user-error.js';
import { createPortal } from '../../portal/create-portal.js';
import { JobsService } from '../../worker/jobs.service.js';
import { startWorker } from '../../worker/start-worker.js';
import { addressOf } from '../address.js';
import { runAsService } from '../service.js';
import { print, say } from '../terminal.js';

export async function serve({ demo }: { demo?: boolean }): Promise<void> {
  const settings = readSettings();
  const databaseUrl = await resolveDatabaseUrl(settings);
  const portal = await createPortal(settings, databaseUrl);
  try {
    if (demo && (await portal.get(DemoService).install({ actor: CLI_ACTOR, db: portal.get(Database) })))
      say('Loaded the demo.');
    const stopped = runAsService(portal.get(Database), settings);
    await portal.listen(settings.port, settings.host).catch((error: NodeJS.ErrnoException) => {
      throw error.code ? cannotListen(settings, error.code) : error;
    });
    const baseUrl = addressOf(settings.host, (portal.getHttpServer().address() as AddressInfo).port);
    const link = await portal.get(SetupService).issueLink(baseUrl);
    print(
      `Millrace is at ${baseUrl}${link ? `\nCreate the first administrator with this one-time link:\n${link}` : ''}`,
    );
    const worker = await startWorker(portal.get(JobsService), databaseUrl);
    await stopped;
    await Promise.all([portal.get(Requests).finish(), worker.stop()]);
  } finally {
    await portal.close();
  }
}

function cannotListen({ host, port }: Settings, code: string): UserError {
  const cause = code === 'EADDRINUSE' ? 'something else is using that port' : `the system refused (${code})`;
  return new UserError(`Cannot listen on ${host}, port ${port}: ${cause}. Set HOST or PORT to another.`);
}
