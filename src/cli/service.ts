import { once } from 'node:events';
import { watchDatabase } from '../monitoring/database-watch.js';
import type { Database } from '../platform/database/database.js';
import type { Settings } from '../platform/settings.js';
import { faultLog } from '../platform/web/fault-log.js';
import { interruption } from './terminal.js';

/** Sets up a process that serves or works, and returns when it is asked to stop. */
export async function runAsService(db: Database, settings: Settings): Promise<void> {
  faultLog.level = settings.logLevel ?? 'info';
  const stopping = interruption();
  void watchDatabase(db, settings, stopping);
  await once(stopping, 'abort');
  faultLog.info('Stopping');
}
