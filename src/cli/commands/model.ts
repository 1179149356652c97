import { readFile } from 'node:fs/promises';
import { ModelFileService } from '../../model-file/model-file.service.js';
import type { Difference } from '../../model/differences.js';
import { counted } from '../../platform/wording.js';
import { nounOf } from '../../property-tab/declaration.js';
import { withApplication } from '../application.js';
import { withFile } from '../files.js';
import { print, say } from '../terminal.js';
import { decodeModelFile } from '../../model-file/parse.js';

export async function apply(file: string, { dryRun }: { dryRun?: boolean }): Promise<void> {
  const text = decodeModelFile(await withFile('read', file, () => readFile(file)), file);
  await withApplication(async ({ services, context }) => {
    const differences = await services.get(ModelFileService).apply(context, text, file, { dryRun });
    for (const difference of differences) print(describe(difference));
    if (differences.length === 0) say('The model already matches the file.');
    else say(dryRun ? 'This was a dry run: nothing was changed.' : `Applied ${counted(differences.length, 'change')}.`);
  });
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
