import { LedgerService, STATE_LABELS } from '../../collector/ledger/ledger.service.js';
import { CollectorPreviewsService } from '../../collector/preview/collector-previews.service.js';
import { ManagedFilesService } from '../../managed-files/managed-files.service.js';
import { inTransaction } from '../../platform/context.js';
import { UserError } from '../../platform/user-error.js';
import { counted, quoted } from '../../platform/wording.js';
import { withApplication } from '../application.js';
import { print, say, terminalWatcher } from '../terminal.js';
import { arrivalOf } from './files.js';

export function addFiles(paths: readonly string[], { tag }: { tag: string }): Promise<void> {
  return withApplication(async ({ services, context }) => {
    const { signal } = terminalWatcher();
    await inTransaction(context, async (together) => {
      for (const path of paths) await services.get(ManagedFilesService).receive(together, tag, arrivalOf(path, signal));
    });
    say(`Added ${counted(paths.length, 'file')} with the tag ${tag}.`);
  });
}

export function previewCollector(name: string, options: { with?: string[]; makeTable?: string }): Promise<void> {
  return withApplication(async ({ services, context, table }) => {
    const [previews, { id }] = [services.get(CollectorPreviewsService), await table(name)];
    const trial = Object.fromEntries((options.with ?? []).map((pair) => pairOf(pair, '--with')));
    if (options.makeTable !== undefined)
      return say(`Made ${(await previews.adopt(context, id, trial, options.makeTable)).name}.`);
    const { origin, notes, columns, rows, problem } = await previews.preview(context, id, trial);
    for (const line of [origin, ...notes].filter(Boolean)) say(line);
    if (problem) throw problem;
    print(
      JSON.stringify(
        rows.map((row) => Object.fromEntries(columns.map((column, at) => [column.name, row[at]]))),
        null,
        2,
      ),
    );
  });
}

interface LedgerOptions {
  readonly json?: boolean;
  readonly again?: true | string[];
  readonly reject?: true | string[];
  readonly replace?: string;
}

export function ledger(name: string, { json, again, reject, replace }: LedgerOptions): Promise<void> {
  return withApplication(async ({ services, context, table }) => {
    const [service, { id }] = [services.get(LedgerService), await table(name)];
    const chosen = again ?? reject;
    if (chosen) {
      const count = await service.decide(
        context,
        id,
        chosen === true ? 'held' : chosen.map(idOf),
        again ? 'again' : 'reject',
      );
      return say(again ? `The next run reads ${counted(count, 'file')} again.` : `Rejected ${counted(count, 'file')}.`);
    }
    if (replace !== undefined) {
      const [entry, path] = pairOf(replace, '--replace');
      await service.replace(context, id, idOf(entry), arrivalOf(path, terminalWatcher().signal));
      return say('The next run reads the replacement.');
    }
    const entries = (await service.entries(context, id)).map((each) => ({
      ...{ id: each.id, state: STATE_LABELS[each.state], path: each.path, entry: each.entry || null, hash: each.hash },
      ...{
        size: each.size,
        table: each.tableName,
        recordset: each.recordsetId,
        records: each.records,
        problem: each.problem,
      },
    }));
    if (json) return print(JSON.stringify(entries, null, 2));
    for (const { id: entryId, state, path, entry, table: reader, hash } of entries)
      print([entryId, state, entry ? `${path}/${entry}` : path, reader, hash].join('\t'));
  });
}

function pairOf(text: string, option: string): [string, string] {
  const at = text.indexOf('=');
  if (at < 1) throw new UserError(`${option} takes a pair with = between, not ${quoted(text)}.`);
  return [text.slice(0, at), text.slice(at + 1)];
}

function idOf(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new UserError(`${quoted(text)} is not the id of an entry in the ledger.`);
  return Number(text);
}
