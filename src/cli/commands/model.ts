import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline/promises';
import { ModelFileService, type ApplyOptions } from '../../model-file/model-file.service.js';
import { planOf } from '../../model-file/plan.js';
import { DataLossError, describeLoss, type ShownLoss } from '../../model/data-loss.js';
import type { Difference } from '../../model/differences.js';
import { ModelService } from '../../model/model.service.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { nounOf } from '../../property-tab/declaration.js';
import { withApplication } from '../application.js';
import { withFile } from '../files.js';
import { print, say } from '../terminal.js';
import { decodeModelFile } from '../../model-file/parse.js';

export async function apply(file: string, { dryRun, allowDataLoss }: ApplyOptions): Promise<void> {
  const text = decodeModelFile(await withFile('read', file, () => readFile(file)), file);
  await withApplication(async ({ services, context }) => {
    const before = await services.get(ModelService).current(context);
    const losses: ShownLoss[] = [];
    const show = (differences: readonly Difference[]): void => {
      for (const difference of differences) print(describe(difference));
      for (const risk of planOf(before, differences).risks) say(`warning: ${risk}`);
    };
    const files = services.get(ModelFileService);
    // A script cannot be asked, and these settings delete nothing by themselves.
    if (process.stdin.isTTY && process.stderr.isTTY && !dryRun && !allowDataLoss) {
      const tried = await files.apply(context, text, file, { dryRun: true }).catch(() => []);
      await confirmRisks(planOf(before, tried).risks);
    }
    const differences = await files
      .apply(context, text, file, { dryRun, allowDataLoss, onLosses: (found) => losses.push(...found) })
      .catch((error: unknown) => {
        if (!(error instanceof DataLossError)) throw error;
        show(error.differences);
        throw new UserError(
          'Nothing was changed: the file would lose stored values, and that needs --allow-data-loss.',
          error.details,
        );
      });
    show(differences);
    for (const loss of losses) say(`warning: ${describeLoss(loss)}`);
    if (differences.length === 0) say('The model already matches the file.');
    else say(dryRun ? 'This was a dry run: nothing was changed.' : `Applied ${counted(differences.length, 'change')}.`);
    if (losses.length > 0 && !dryRun)
      say(`Each table's tab can restore its old values for ${counted(before.system.deleteTempAfterDays, 'day')}.`);
  });
}

async function confirmRisks(risks: readonly string[]): Promise<void> {
  if (risks.length === 0) return;
  for (const risk of risks) say(risk);
  const terminal = createInterface(process.stdin, process.stderr);
  const answer = await terminal.question('Apply the file all the same? [y/N] ').catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError('Nothing was changed.');
}

export function dump(): Promise<void> {
  return withApplication(async ({ services, context }) => {
    process.stdout.write(await services.get(ModelFileService).dump(context));
  });
}

function describe({ action, type, root, object, changes }: Difference): string {
  const subject = `${type.list ? `${root.name}, ` : ''}${nounOf(type.declaration)} ${object.name}`;
  const fields =
    action === 'change'
      ? changes.map(({ label, from, to }) => `\n  ${label}: ${from || '(blank)'} -> ${to || '(blank)'}`)
      : [];
  return `${action} ${subject}${fields.join('')}`;
}
