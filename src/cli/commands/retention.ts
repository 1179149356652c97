import { describePruning, previewPrune } from '../../engine/retention/prune.js';
import { tableNamed } from '../../model/definitions.js';
import { ModelService } from '../../model/model.service.js';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { RetentionService, type TaskReport } from '../../retention/retention.service.js';
import { withApplication } from '../application.js';
import { inColumns } from '../columns.js';
import { print, say } from '../terminal.js';

export function prune(name: string, { dryRun }: { dryRun?: boolean }): Promise<void> {
  return withApplication(async ({ services, context }) => {
    const model = await services.get(ModelService).current(context);
    const table = tableNamed(model, name);
    if (!dryRun) return tell(await services.get(RetentionService).tableDataDelete(context, [table.id]));
    const pruning = await previewPrune(context, model, table);
    const rows = pruning.losses.map(({ id, active, superseded }) => [id, formatCount(active), formatCount(superseded)]);
    print(inColumns(['id', 'active', 'superseded'], rows));
    say([`Would delete ${describePruning(table, pruning)}.`, ...pruning.spared].join(' '));
  });
}

export function purge(): Promise<void> {
  return withApplication(async ({ services, context }) => tell(await services.get(RetentionService).system(context)));
}

function tell({ done, skipped: [first, ...others] }: TaskReport): void {
  done.forEach((line) => say(line));
  if (first !== undefined) throw new UserError(first, others);
}
