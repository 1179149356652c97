import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect } from 'vitest';
import { RetentionService } from '../../src/retention/retention.service.js';
import { testScreens } from '../portal/screens.js';
import { testEngine } from '../support/engine.js';
import { HTMX } from '../support/portal.js';

export function picture(background: string, width = 600, height = 400) {
  return sharp({ create: { width, height, channels: 3, background } });
}

export const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]>>endobj
trailer<</Root 1 0 R>>
%%EOF`;

export function filesUnder(folder: string) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
}

export async function testFiles() {
  const screens = await testScreens();
  const engine = await testEngine(screens);
  const retention = screens.app.get(RetentionService);
  const editor = await screens.signIn('Editor');
  const applyFile = (content: object) =>
    engine.modelFiles.apply(engine.context, JSON.stringify({ millrace: 1, ...content }), 'model.yaml');

  /** Each has a folder of its own, unless it is given another. */
  async function fileTable(name: string, more: object = {}) {
    await applyFile({ fileTables: [{ name, fileLocation: name, ...more }] });
    return screens.idOf(name);
  }

  function send(tableId: number, name: string, content: string | Buffer, query = '') {
    const form = new FormData();
    form.append('file', new Blob([content], { type: 'image/png' }), name);
    return editor.post(`/tables/${tableId}/files${query}`, form, HTMX);
  }

  async function upload(...given: Parameters<typeof send>) {
    const { status, text } = await send(...given);
    expect(status, text).toBe(200);
    return JSON.parse(text) as { uid: number; folderId: string; url: string };
  }

  const configure = (values: object) =>
    engine.models.change(engine.context, {
      publish: 'now',
      edit: async (model) => ({ model: { ...model, system: { ...model.system, ...values } } }),
    });

  return {
    ...{ screens, engine, editor, applyFile, fileTable, send, upload, configure },
    fetchAs: (path: string, headers = {}) =>
      fetch(screens.baseUrl + path, { headers: { cookie: editor.cookie, ...headers } }),
    stored: (location: string) => filesUnder(join(screens.dataDir, 'files', 'tables', location)),
    systemTask: () => retention.system(screens.context),
    prune: (tableId: number) => retention.tableDataDelete(screens.context, [tableId]),
  };
}
