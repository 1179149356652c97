import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Imported, ImportRequest } from '../../src/import/import-request.js';
import { SETTINGS, type Settings } from '../../src/platform/settings.js';
import { changing } from '../changes/support.js';
import { testEngine } from '../support/engine.js';

export async function testImports() {
  const engine = await testEngine();
  const settings = engine.services.get<Settings>(SETTINGS);
  const folder = join(settings.dataDir, 'files', 'imports');

  async function logged(name: string, content: string, more: Partial<ImportRequest> = {}) {
    const log: string[] = [];
    await engine.load(name, content, more, { onLog: (level, message) => log.push(`${level}: ${message}`) });
    return log.join('\n');
  }

  const keptFile = async (imported: Imported, which: 'original' | 'rejected') =>
    text((await engine.imports.keptFile(engine.context, imported, which)).content);
  const storedFiles = () => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
  return { ...engine, ...changing(engine), settings, logged, keptFile, storedFiles };
}
