import { ChangesService, type NamedChange, type Pairs } from '../../changes/changes.service.js';
import { describeSaved } from '../../engine/changes/audit-entry.js';
import { findNamed } from '../../platform/names.js';
import { RunsService } from '../../run/runs.service.js';
import { withApplication } from '../application.js';
import { say, terminalWatcher } from '../terminal.js';

interface ChangeOptions {
  readonly where?: readonly string[];
  readonly set?: readonly string[];
  readonly note?: string;
}

type ChangeCommand = (name: string, options: ChangeOptions) => Promise<void>;

export const insertRecords = command('insert');
export const updateRecords = command('update');
export const deleteRecords = command('delete');

function command(action: NamedChange['action']): ChangeCommand {
  return (name, { where = [], set = [], note }) =>
    withApplication(async ({ services, context, table }) => {
      const target = await table(name);
      const change = { action, where: pairsOf(target, where), set: pairsOf(target, set), note };
      const saved = await services.get(ChangesService).change(context, target.id, change);
      const isSame = saved.inserted + saved.updated + saved.deleted === 0;
      say(
        isSame
          ? 'Nothing changed: the records already have those values.'
          : `${describeSaved(saved)} in ${target.name}.`,
      );
      await services.get(RunsService).finishPushes(context, target.id, terminalWatcher());
    });
}

/** Both a name and a value may hold an =, so the text is split at the first that ends an attribute's name. */
export function pairsOf(
  { attributes }: { readonly attributes: readonly { readonly name: string }[] },
  texts: readonly string[],
): Pairs {
  return texts.map((text) => {
    const signs = [...text.matchAll(/=/g)].map(({ index }) => index);
    const at = signs.find((index) => findNamed(attributes, text.slice(0, index).trim())) ?? text.indexOf('=');
    return [text.slice(0, at), text.slice(at + 1)];
  });
}
