import { RunsService } from '../../run/runs.service.js';
import { withApplication } from '../application.js';
import { terminalWatcher } from '../terminal.js';

export function run(name: string, { force = false, from }: { force?: boolean; from?: string }): Promise<void> {
  return withApplication(async ({ services, context, table }) => {
    await services.get(RunsService).run(context, { tableId: (await table(name)).id, force, from }, terminalWatcher());
  });
}
