import 'reflect-metadata';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { expect } from 'vitest';
import { CoreModule } from '../../src/core.module.js';
import { Activity } from '../../src/engine/activity/activity.entity.js';
import type { Watcher } from '../../src/engine/activity/tracker.js';
import { readScreen } from '../../src/engine/reading/read-screen.js';
import { tableScreen, type Choices } from '../../src/engine/reading/screen.js';
import { streamRows } from '../../src/engine/reading/stream.js';
import { listRecordsets } from '../../src/engine/recordsets/list.js';
import { rollBack } from '../../src/engine/rollback/rollback.js';
import { segmentTable } from '../../src/engine/storage/physical.js';
import { storedTable } from '../../src/engine/storage/stored-table.js';
import { ImportsService, type ImportRequest } from '../../src/import/imports.service.js';
import { ModelFileService } from '../../src/model-file/model-file.service.js';
import { tableNamed, withTable, type AttributeDefinition, type TableDefinition } from '../../src/model/definitions.js';
import { ModelService } from '../../src/model/model.service.js';
import { CLI_ACTOR, type Context } from '../../src/platform/context.js';
import { Database } from '../../src/platform/database/database.js';
import { readSettings } from '../../src/platform/settings.js';
import { UserError } from '../../src/platform/user-error.js';
import { RunsService } from '../../src/run/runs.service.js';
import { JobsService } from '../../src/worker/jobs.service.js';
import { startWorker } from '../../src/worker/start-worker.js';
import { afterFile } from './clean-up.js';
import { testDatabase } from './database.js';

export const EVENTUALLY = { timeout: 60_000, interval: 25 };

/** Expects a refusal in the user's words, and gives its whole text. */
export async function refusal(work: Promise<unknown> | (() => unknown)) {
  const error = await Promise.resolve(work)
    .then((given) => (typeof given === 'function' ? given() : given))
    .then(
      () => expect.unreachable('It was not refused.'),
      (thrown) => thrown,
    );
  if (!(error instanceof UserError)) throw error;
  return [error.message, ...error.details].join('\n');
}

export function csv(header: string, rows: readonly (readonly unknown[])[]) {
  return `${[header, ...rows.map((row) => row.join(','))].join('\n')}\n`;
}

/** The services in this process, on a database of their own, or on that of an installation. */
export async function testEngine(database?: Awaited<ReturnType<typeof testDatabase>>) {
  const { url, pool } = database ?? (await testDatabase());
  const folder = mkdtempSync(join(tmpdir(), 'millrace-engine-'));
  afterFile(() => rmSync(folder, { recursive: true, force: true }));
  const settings = readSettings({ DATABASE_URL: url, MILLRACE_DATA_DIR: folder });
  const services = await NestFactory.createApplicationContext(CoreModule.forRoot(settings, url), {
    logger: false,
    abortOnError: false,
  });
  afterFile(() => services.close());
  const db = services.get(Database);
  const context: Context = { actor: CLI_ACTOR, db };
  const [models, modelFiles] = [services.get(ModelService), services.get(ModelFileService)];
  const [imports, runs, jobs] = [services.get(ImportsService), services.get(RunsService), services.get(JobsService)];
  let files = 0;

  const table = async (name: string) => tableNamed(await models.current(context), name);

  /** Takes the tables of a model file. */
  const apply = (...tables: object[]) =>
    modelFiles.apply(context, JSON.stringify({ millrace: 1, tables }), 'model.json');

  /** Changes a table as its tab does, which leaves publishing to a worker. */
  const edit = (name: string, change: (table: TableDefinition) => TableDefinition) =>
    models.change(context, {
      publish: 'later',
      edit: async (model) => ({ model: withTable(model, change(tableNamed(model, name))) }),
    });

  const editAttribute = (name: string, attribute: string, values: Partial<AttributeDefinition>) =>
    edit(name, (old) => ({
      ...old,
      attributes: old.attributes.map((each) => (each.name === attribute ? { ...each, ...values } : each)),
    }));

  function importRequest(tableName: string, content: string, more: Partial<ImportRequest> = {}): ImportRequest {
    const path = join(folder, `${++files}.csv`);
    writeFileSync(path, content);
    return { path, fileName: 'data.csv', tableName, append: false, options: {}, ...more };
  }

  const load = (name: string, content: string, more: Partial<ImportRequest> = {}, watcher?: Watcher) =>
    imports.import(context, importRequest(name, content, more), watcher);

  /** Gives the run's log. */
  async function run(name: string, { force = false, signal }: { force?: boolean; signal?: AbortSignal } = {}) {
    const log: string[] = [];
    const tableId = (await table(name)).id;
    await runs.run(context, { tableId, force }, { signal, onLog: (_level, message) => log.push(message) });
    return log;
  }

  /** The table's own screen. */
  const reading = async (name: string, choices: Choices = {}) =>
    readScreen(context, await models.current(context), tableScreen(await table(name)), choices);

  /** The values of these attributes in each record, as PostgreSQL writes them. */
  async function read(name: string, attributes: string[], request: Choices = {}) {
    const screen = await reading(name, request);
    const positions = attributes.map((wanted) => screen.shown.findIndex((each) => each.label === wanted));
    expect(positions).not.toContain(-1);
    const records: (string | null)[][] = [];
    await streamRows(screen, async (batches) => {
      for await (const rows of batches) for (const row of rows) records.push(positions.map((at) => row[at]));
    });
    return records;
  }

  const values = async (name: string, attribute: string, request?: Choices) =>
    (await read(name, [attribute], request)).flat();

  const recordsets = async (name: string) => listRecordsets(context, (await table(name)).id);
  const statuses = async (name: string) => (await recordsets(name)).map(({ status }) => status);
  const rollback = async (name: string, last = 1) =>
    rollBack(context, await models.current(context), { tableId: (await table(name)).id, last });
  const activity = (id: number) => db.manager.findOneByOrFail(Activity, { id });
  const lastActivity = (kind: Activity['kind']) =>
    db.manager.findOneOrFail(Activity, { where: { kind }, order: { id: 'DESC' } });

  /** PostgreSQL tables of records that the catalogue does not list. */
  async function strays() {
    const { rows } = await pool.query(`
      select tablename from pg_tables
      where schemaname = 'millrace_data' and tablename not in (
        select 's' || id from millrace.segment
        union all select 's' || segment_id from millrace.temp_table where segment_id is not null
        union all select 's' || id from millrace.discarded_segment where isfinite(drop_after))`);
    return rows;
  }

  /** The sessions of this database that wait for a lock. */
  async function waiting() {
    const { rowCount } = await pool.query(
      `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
    );
    return rowCount;
  }

  /** Until `release`, stops whatever adds a small recordset to the table; or, if exclusive, whatever reads one. */
  async function hold(name: string, mode: 'share' | 'access exclusive' = 'share') {
    const { sharedSegmentId } = await storedTable(db, (await table(name)).id);
    const client = await pool.connect();
    await client.query(`begin; lock table ${segmentTable(sharedSegmentId).text} in ${mode} mode`);
    let released: Promise<void> | undefined;
    const release = () => (released ??= client.query('rollback').then(() => client.release()));
    afterFile(release);
    return { release, reached: (count = 1) => expect.poll(waiting, EVENTUALLY).toBeGreaterThanOrEqual(count) };
  }

  async function worker() {
    const started = await startWorker(jobs, url);
    let stopped: Promise<void> | undefined;
    const stop = () => (stopped ??= started.stop());
    afterFile(stop);
    return { stop };
  }

  return {
    ...{ pool, db, context, services, models, modelFiles, imports, runs, jobs },
    ...{ table, apply, edit, editAttribute, importRequest, load, run, reading, read, values },
    ...{ recordsets, statuses, rollback, activity, lastActivity, strays, waiting, hold, worker },
  };
}
