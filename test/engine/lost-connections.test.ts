import { beforeAll, expect, test } from 'vitest';
import { stillWritingSql } from '../../src/engine/activity/liveness.js';
import { Tracker } from '../../src/engine/activity/tracker.js';
import { saveChanges } from '../../src/engine/changes/save.js';
import { withPublished } from '../../src/engine/publishing/with-published.js';
import { holdAndLock } from '../../src/engine/storage/stored-table.js';
import { holdShapes } from '../../src/engine/storage/table-locks.js';
import { isDatabaseAway } from '../../src/platform/database/away.js';
import { LOCK_SPACE } from '../../src/platform/database/locks.js';
import { whileInHand } from '../../src/platform/jobs/abandoned.js';
import { sql } from '../../src/platform/sql.js';
import { EVENTUALLY, refusal, testEngine } from '../support/engine.js';

const engine = await testEngine();
const { db, pool, context, models, jobs, imports, table, apply, load, run, values, hold, activity, lastActivity } =
  engine;

const NEVER = new AbortController().signal;
const THE_BLOCKED = `select pid from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
const cut = (sessions: string) => pool.query(`select pg_terminate_backend(pid, 10000) from (${sessions}) sessions`);
const lineOf = (id: number) => `select pid from pg_locks where classid = ${LOCK_SPACE.activity} and objid = ${id}
  and database = (select oid from pg_database where datname = current_database())`;

async function recovered(id: number) {
  await jobs.recover();
  return (await activity(id)).status;
}

beforeAll(async () => {
  await load('In', 'N\n1\n');
  await apply({ name: 'Out', pipes: [{ from: 'In' }], attributes: [{ name: 'N', expression: 'in.N' }] });
});

test.each([
  ['run', 'its lock', 'Out', () => run('Out'), lineOf, []],
  ['run', 'its statement', 'Out', () => run('Out'), () => THE_BLOCKED, []],
  ['import', 'its lock', 'In', () => load('In', 'N\n2\n'), lineOf, ['1']],
  ['import', 'its statement', 'In', () => load('In', 'N\n2\n'), () => THE_BLOCKED, ['1']],
])('the %s that loses the connection of %s stops, and says why', async (kind, _which, name, start, sessions, left) => {
  const held = await hold(name);
  const ending = start().catch(isDatabaseAway);
  await held.reached();
  const { id } = await lastActivity(kind);
  await cut(sessions(id));
  expect(await ending).toBe(true);
  await held.release();
  await expect.poll(() => recovered(id), EVENTUALLY).toBe('failed');
  expect((await activity(id)).failure?.message).toContain('lost the database');
  expect([await values(name, 'N'), await engine.strays()]).toEqual([left, []]);
});

test('an import is not called failed while it could still commit, and cannot write once it has been', async () => {
  const { id } = await imports.queue(context, engine.importRequest('In', 'N\n3\n'));
  await pool.query(`update millrace.activity set status = 'running' where id = ${id}`);
  await db.transaction(async (writing) => {
    await writing.execute(sql`select ${stillWritingSql(id)}`);
    expect(await recovered(id)).toBe('running');
  });
  expect(await recovered(id)).toBe('failed');
  const tracker = new Tracker(db, id, new Date(), {});
  expect(await refusal(db.transaction((late) => tracker.attach(late)))).toContain('lost the database');
});

test('an import that meets a fault after its commit is complete', async () => {
  await pool.query(`alter table millrace.activity_file add constraint fault check (name <> 'late.csv')`);
  await expect(load('Late', 'N\n4\n', { fileName: 'late.csv' })).rejects.toThrow('fault');
  expect([(await lastActivity('import')).status, await values('Late', 'N')]).toEqual(['complete', ['4']]);
});

test('publishing that loses its connection is done again', async () => {
  await load('Retyped', 'N\n5\n');
  await engine.editAttribute('Retyped', 'N', { type: 'decimal' });
  const { id } = await lastActivity('publish');
  const held = await hold('Retyped', 'access exclusive');
  const ending = jobs.activity(id, NEVER).catch(isDatabaseAway);
  await held.reached();
  await cut(THE_BLOCKED);
  expect(await ending).toBe(true);
  await held.release();
  expect(await recovered(id)).toBe('queued');
  await jobs.activity(id, NEVER);
  expect((await activity(id)).status).toBe('complete');
});

test('a job is freed once nobody is doing it, however long it waits until then', async () => {
  const { id } = await db.row<{ id: string }>(sql`select id from millrace_jobs.add_job('indexSegment', '{"id": 0}')`);
  await pool.query(
    `update millrace_jobs._private_jobs set locked_by = 'it', locked_at = now() - interval '1 hour' where id = ${id}`,
  );
  const holder = async () => {
    await jobs.recover();
    return (await pool.query(`select locked_by from millrace_jobs.jobs where id = ${id}`)).rows[0].locked_by;
  };
  await db.connection(async (line) =>
    whileInHand(await line.client(), id, async () => expect(await holder()).toBe('it')),
  );
  expect(await holder()).toBeNull();
});

const inserting = (tableId: number, attributeId: number, value: string) => ({
  tables: [{ tableId, changes: [{ action: 'insert' as const, values: new Map([[attributeId, value]]) }] }],
});

test('saves inside their own transactions publish a waiting change without waiting for each other', async () => {
  await apply({ name: 'Typed', defaultDataRange: 'all', attributes: [{ name: 'N', type: 'integer' }] });
  await engine.editAttribute('Typed', 'N', { type: 'decimal' });
  const { id, attributes } = await table('Typed');
  const saves = await db.transaction(async (gate) => {
    await holdAndLock(gate, id);
    const begun = ['1.5', '2.5'].map((value) =>
      db.transaction((own) =>
        saveChanges({ ...context, db: own }, models.source, inserting(id, attributes[0].id, value)),
      ),
    );
    await expect.poll(engine.waiting, EVENTUALLY).toBe(2);
    return begun;
  });
  await Promise.all(saves);
  expect((await values('Typed', 'N')).sort()).toEqual(['1.5', '2.5']);
});

test('a save or a run that publishing has overtaken does not wait for the runs of its table', async () => {
  const define = (type: string) => apply({ name: 'Overtaken', attributes: [{ name: 'N', type }] });
  await define('integer');
  const stale = await models.current(context);
  await define('decimal');
  const { id, attributes } = await table('Overtaken');
  const behind = () => {
    const first = [stale];
    return async (given) => first.pop() ?? models.source(given);
  };
  await db.transaction(async (running) => {
    await holdShapes(running, [id]);
    await saveChanges(context, behind(), inserting(id, attributes[0].id, '6.5'));
    const read = () => values('Overtaken', 'N');
    expect(await withPublished(db, behind(), (model) => [model.tables.get(id)], read)).toEqual(['6.5']);
  });
});

test('a discarded segment is dropped after a run, and never under the lock that a rollback holds', async () => {
  await run('Out');
  await pool.query('create table millrace_data.s0 (); insert into millrace.discarded_segment (id) values (0)');
  const isThere = async () => (await pool.query(`select from pg_tables where tablename = 's0'`)).rowCount;
  await engine.rollback('Out');
  expect(await isThere()).toBe(1);
  await run('Out');
  expect(await isThere()).toBe(0);
});
