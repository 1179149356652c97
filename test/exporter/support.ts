import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ExportsService } from '../../src/exporter/exports.service.js';
import { documentOf } from '../../src/model/documents.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { SecretFieldsService } from '../../src/model/secret-fields.service.js';
import { SETTINGS } from '../../src/platform/settings.js';
import { stampOf } from '../../src/property-tab/form.js';
import { SYSTEM_TYPE } from '../../src/system/system.type.js';
import { testEngine } from '../support/engine.js';

export const push = (from: string, more = {}) => [{ name: 'in', from, type: 'push', ...more }];
export const pull = (from: string, more = {}) => [{ name: 'in', from, ...more }];

export async function exportingEngine(database?: Parameters<typeof testEngine>[0]) {
  const engine = await testEngine(database);
  const { context, services, modelFiles, models, pool } = engine;
  const root = join(services.get(SETTINGS).dataDir, 'export');
  const exports = services.get(ExportsService);

  const model = (parts: object) => modelFiles.apply(context, JSON.stringify({ millrace: 1, ...parts }), 'model.json');
  const setPassword = (name: string, password: string) =>
    services.get(SecretFieldsService).saveNamed(context, name, undefined, password);

  async function configure(values: Record<string, unknown>) {
    const { system } = await models.current(context);
    const saved = documentOf(await models.current(context), { type: SYSTEM_TYPE, root: system, object: system });
    const edit = { posted: { ...saved, ...values }, opened: stampOf(SYSTEM_TYPE.declaration, saved) };
    await services.get(ObjectsService).save(context, { type: SYSTEM_TYPE, id: system.id }, edit);
  }

  /** Does the queued runs, as a worker would. */
  async function drain() {
    for (;;) {
      const { rows } = await pool.query(`select id from millrace.activity where status = 'queued' order by id limit 1`);
      if (rows.length === 0) return;
      await engine.jobs.activity(rows[0].id, new AbortController().signal);
    }
  }

  /** Imports a file, and sends what that pushes. */
  async function deliver(name: string, content: string, more = {}) {
    await engine.load(name, content, more);
    await drain();
  }

  /** Oldest first. */
  const listed = async (name: string) =>
    (await exports.ofExporter(context, (await engine.table(name)).id)).exports.reverse();
  const states = async (name: string) => (await listed(name)).map(({ status }) => status);

  async function sendAgain(name: string, position = -1) {
    await exports.sendAgain(context, (await listed(name)).at(position)!.id);
    await drain();
  }

  const files = (directory: string) =>
    existsSync(join(root, directory)) ? readdirSync(join(root, directory), { recursive: true }).sort() : [];
  const text = (path: string) => readFileSync(join(root, path), 'utf8').replace('\ufeff', '').replaceAll('\r\n', '\n');

  return {
    ...engine,
    root,
    exports,
    model,
    setPassword,
    configure,
    drain,
    deliver,
    listed,
    states,
    sendAgain,
    files,
    text,
  };
}
