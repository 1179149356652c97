import { rm } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { Site } from '../../bench/soak/site.js';
import { CHECKS, Soak } from '../../bench/soak/soak.js';
import { failureOf, inUsersWords } from '../../src/engine/activity/failure.js';
import { isDatabaseAway } from '../../src/platform/database/away.js';
import { PatientPool } from '../../src/platform/postgres/patient-pool.js';
import { identifier, sql, type Sql } from '../../src/platform/sql.js';
import { refusalFor } from '../../src/platform/web/refusal.js';
import { afterFile } from '../support/clean-up.js';
import { withDatabase } from '../support/database-server.js';

const site = await Site.create();
afterFile(() => site.stop().then(() => rm(site.folder, { recursive: true, force: true })));
const soak = new Soak(site, { seed: 1, faults: 6, rows: 20_000, pause: 1000 });
const { database } = site;

test('one fault of each kind, under load, loses nothing', { timeout: 400_000 }, async () => {
  await soak.run();
  for (const [name, check] of Object.entries(CHECKS)) expect.soft(await check(soak), name).toEqual([]);
  const done = ['edits', 'publishes', 'runs complete', 'small imports complete', 'totals read'];
  expect([...soak.journal.counts.keys()]).toEqual(expect.arrayContaining(done));
  expect([soak.journal.faults.length, soak.journal.dueTimes > 0]).toEqual([6, true]);
});

describe('each check notices damage', () => {
  /** Changes the ledger's records behind Millrace's back. */
  async function tamper(statement: (segment: Sql, key: Sql) => Sql) {
    const [{ segment, key }] = await database.rows(sql`
      select 's' || shared_segment_id as segment, 'a' || (shape -> 'key' ->> 0) as key
      from millrace.stored_table join millrace."table" using (id) where name = 'Ledger'`);
    await database.rows(sql`${statement(identifier('millrace_data', segment), identifier(key))};
      update millrace.stored_table set data_version = data_version + 1`);
  }
  const loseCredit = () => tamper((segment, key) => sql`delete from ${segment} where ${key} = 'rival-1 credit'`);
  const activity = (title: string, status: string, askedAt: Sql, finishedAt: Sql) =>
    database.rows(sql`
      insert into millrace.activity (kind, title, request, status, actor_name, asked_at, finished_at)
      values ('taskPlan', ${title}, '{}', ${status}, 'Schedule', ${askedAt}, ${finishedAt})`);
  const fire = (title: string) => activity(title, 'complete', sql`'2030-01-01'`, sql`'2030-01-01'`);

  test.each([
    ['Every acknowledged write is there', loseCredit, 'Ledger lacks rival-1 credit'],
    ['No partial recordset was seen', loseCredit, 'Ledger had'],
    [
      'No key is doubled',
      () => tamper((segment, key) => sql`update ${segment} set ${key} = 'one' where ${key} like 'rival-%'`),
      'Ledger has one twice',
    ],
    ['Each scheduled time fired once', () => fire('Hurried'), 'Hurried was due'],
    ['Each scheduled time fired once', () => Promise.all(['Minutely', 'Minutely'].map(fire)), 'Minutely fired twice'],
    ['No stray segment is left', () => database.rows(sql`create table millrace_data.s0 ()`), 's0 belongs to nothing'],
    ['Nothing is stuck', () => activity('Forgotten', 'queued', sql`now()`, sql`null`), 'is queued'],
    ['Work was spread over the workers', () => (site.workers[0].activities = 0), 'worker 1 did 0'],
    [
      'Interrupted work was taken up or failed within a minute',
      () => activity('Slow', 'failed', sql`now() - interval '1 hour'`, sql`now() + interval '1 minute'`),
      'waited',
    ],
    [
      'No process crashed or met an unexplained fault',
      async () => {
        await database.rows(sql`alter table millrace.api_request rename to gone`);
        const headers = { Authorization: `Bearer ${site.token}`, 'Idempotency-Key': 'k' };
        await fetch(`${site.portals[0].address}/api/tables/Priced/runs`, { method: 'POST', headers });
        await expect.poll(() => site.portals[0].faults, { timeout: 30_000 }).not.toEqual([]);
      },
      'portal 1: A request failed',
    ],
  ])('%s', async (name, damage, finding) => {
    await damage();
    expect((await CHECKS[name](soak)).join('\n')).toContain(finding);
  });
});

test('a full server or pool is waited for, and in the end is named', async () => {
  await database.rows(sql`create database crowded connection limit 1`);
  const poolOf = (patience?: number) => {
    const pool = new PatientPool({ connectionString: withDatabase(database.url, 'crowded'), max: 1 }, patience);
    afterFile(() => pool.end());
    return pool;
  };
  const [full, hasty, patient] = [poolOf(2000), poolOf(2000), poolOf()];
  const only = await full.connect();
  const waited = patient.query('select 1 as n');
  const errors = await Promise.all([full, hasty].map((pool) => pool.query('select').catch((error) => error)));
  only.release(true);
  expect((await waited).rows).toEqual([{ n: 1 }]);
  const message = expect.stringContaining('raise max_connections');
  for (const error of errors)
    expect([refusalFor(error), failureOf(inUsersWords(error))]).toMatchObject([{ status: 503, message }, { message }]);
});

test('a connection that is lost while nobody listens to it does not end the process', async () => {
  const pool = new PatientPool({ connectionString: database.url });
  const client = await pool.connect();
  const ended = new Promise((resolve) => client.on('end', resolve));
  const [{ pid }] = (await client.query('select pg_backend_pid() as pid')).rows;
  await Promise.all([database.rows(sql`select pg_terminate_backend(${pid})`), ended]);
  expect(await client.query('select').catch(isDatabaseAway)).toBe(true);
  client.release();
  await pool.end();
});
