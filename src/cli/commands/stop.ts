import { stopPrivateDatabase } from '../../platform/postgres/database-url.js';
import { readSettings } from '../../platform/settings.js';
import { say } from '../terminal.js';

export async function stop({ force = false }: { force?: boolean }): Promise<void> {
  const stopped = await stopPrivateDatabase(readSettings(), { force });
  say(stopped ? 'Stopped the private database.' : 'The private database was not running.');
}
