import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LedgerService } from '../../src/collector/ledger/ledger.service.js';
import { CollectorPreviewsService } from '../../src/collector/preview/collector-previews.service.js';
import { SETTINGS, type Settings } from '../../src/platform/settings.js';
import { testEngine } from '../support/engine.js';

/** Attributes from `Name type = expression`, in which the type and the expression may be left out. */
export function attributes(...lines: string[]) {
  return lines.map((line) => {
    const [, name, type = 'string', expression] = /^(\S+)(?: (\w+))?(?: = (.*))?$/.exec(line)!;
    return { name, type, expression };
  });
}

export async function testCollectors() {
  const engine = await testEngine();
  const { services, context, modelFiles, table } = engine;
  const { dataDir } = services.get<Settings>(SETTINGS);
  const root = join(dataDir, 'import');
  const [ledger, previews] = [services.get(LedgerService), services.get(CollectorPreviewsService)];
  const model = (objects: object) =>
    modelFiles.apply(context, JSON.stringify({ millrace: 1, ...objects }), 'model.json', { allowDataLoss: true });
  const idOf = async (name: string) => (await table(name)).id;

  /** Puts files under the Import Location. */
  function drop(directory: string, files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, directory, name)), { recursive: true });
      writeFileSync(join(root, directory, name), content);
    }
  }

  const entries = async (name: string) => (await ledger.entries(context, await idOf(name))).reverse();
  const states = async (name: string) =>
    (await entries(name)).map(({ path, entry, state }) => `${(entry || path).split('/').at(-1)} ${state}`);
  const preview = async (name: string, trial = {}) => previews.preview(context, await idOf(name), trial);
  return { ...engine, dataDir, root, ledger, previews, model, idOf, drop, entries, states, preview };
}
