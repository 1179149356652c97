import { tableOf, type Model } from '../../engine/model.js';
import type { Choice, TableChoice } from '../../engine/rollback/choice.js';
import { inForce, type Member } from '../../engine/rollback/member.js';
import { describeOutcome, type TableOutcome } from '../../engine/rollback/outcome.js';
import type { Cause } from '../../engine/rollback/reach.js';
import { previewRestore, restore as restoreRollback } from '../../engine/rollback/restore.js';
import { previewRollback, rollBack } from '../../engine/rollback/rollback.js';
import { tableNamed } from '../../model/definitions.js';
import { ModelService } from '../../model/model.service.js';
import { counted, formatCount } from '../../platform/wording.js';
import { withApplication } from '../application.js';
import { inColumns } from '../columns.js';
import { print, say } from '../terminal.js';

type Options = (TableChoice | { run: number }) & { downstream?: boolean; dryRun?: boolean };

const GOES: Record<Cause, string> = {
  chosen: 'goes',
  parent: 'goes with its parent',
  save: 'goes with the rest of its save',
  downstream: 'goes, downstream',
};

export function rollback(name: string | undefined, options: Options): Promise<void> {
  return withApplication(async ({ services, context }) => {
    const { dryRun, downstream } = options;
    const model = await services.get(ModelService).current(context);
    const choice: Choice = 'run' in options ? options : { ...options, tableId: tableNamed(model, name ?? '').id };
    const preview = dryRun ? await previewRollback(context, model, choice, { downstream }) : null;
    const { removed, revived, outdated, tables, warnings } =
      preview ?? (await rollBack(context, model, choice, { downstream }));
    if (removed.length === 0) return say('There is nothing to roll back.');
    const staying = inForce(outdated);
    printEffects(model, [
      ...removed.map((each) => [each, GOES[each.cause]] as const),
      ...revived.map((each) => [each, 'comes back'] as const),
      ...staying.map((each) => [each, 'stays, out of date'] as const),
    ]);
    sayOutcome(
      `${dryRun ? 'Would roll back' : 'Rolled back'} ${counted(removed.length, 'recordset')}.`,
      tables,
      dryRun,
    );
    for (const [tableId, count] of preview?.reactivated ?? []) {
      if (count > 0)
        say(`${counted(count, 'superseded record')} of ${tableOf(model, tableId).name} would be active again.`);
    }
    for (const warning of warnings) say(`warning: ${warning}`);
    if (staying.length === 0) return;
    const names = [...new Set(staying.map(({ tableId }) => tableOf(model, tableId).name))].join(', ');
    const remedy = dryRun ? 'Add --downstream' : 'Restore, and add --downstream,';
    say(`warning: what was built from this stays in ${names}, out of date. ${remedy} to roll that back too.`);
  });
}

export function restore(name: string, { dryRun }: { dryRun?: boolean }): Promise<void> {
  return withApplication(async ({ services, context }) => {
    const model = await services.get(ModelService).current(context);
    const table = tableNamed(model, name);
    const { restored, swappedOut, tables } = await (dryRun ? previewRestore : restoreRollback)(context, model, table);
    printEffects(model, [
      ...restored.map((each) => [each, 'comes back'] as const),
      ...swappedOut.map((each) => [each, 'gives way to its rebuilt one'] as const),
    ]);
    sayOutcome(`${dryRun ? 'Would restore' : 'Restored'} ${counted(restored.length, 'recordset')}.`, tables, dryRun);
  });
}

function printEffects(model: Model, effects: readonly (readonly [Member, string])[]): void {
  const rows = effects.map(([{ tableId, id, kind, records }, effect]) => [
    ...[tableOf(model, tableId).name, id, kind, formatCount(records), effect],
  ]);
  print(inColumns(['table', 'id', 'kind', 'records', 'effect'], rows));
}

function sayOutcome(summary: string, tables: readonly TableOutcome[], dryRun = false): void {
  say([summary, ...tables.map((outcome) => describeOutcome(outcome, !dryRun))].join(' '));
}
