import fc from 'fast-check';
import pg from 'pg';
import { expect, test } from 'vitest';
import { saveChanges } from '../../src/engine/changes/save.js';
import { identifier, join, sql, withParameters } from '../../src/platform/sql.js';
import { testEngine } from '../support/engine.js';

const { db, context, models, load, table } = await testEngine();
const COUNT = sql`select count(*)::integer as count from pg_prepared_statements`;

test('a text is quoted exactly as the driver quotes it', () => {
  const texts = fc.string({ unit: fc.constantFrom("'", '\\', '$', '&', 'E', ' ', '\n', '"', 'é', '😀') });
  fc.assert(
    fc.property(texts, (text) => sql`${text}`.text === pg.escapeLiteral(text)),
    { seed: 1, numRuns: 2000 },
  );
});

test('statements are split at their own semicolons, and never at one in a text or a name', () => {
  const statements = sql`select ${'a;b'} as ${identifier('c;d')}, ${null}, ${true}; ${join([sql`select ${-1}`, sql`select ${2}`], sql`;`)};`;
  expect(withParameters(statements)).toEqual([
    { shape: 'select $1 as "c;d", null, true', values: ["'a;b'"] },
    { shape: ' select ($1::integer)', values: ['(-1)'] },
    { shape: 'select ($1::integer)', values: ['2'] },
  ]);
});

test('a prepared statement gives what the same statement gives unprepared', async () => {
  const numbers = [0, -7, 2 ** 31 - 1, 2 ** 31, -(2 ** 40), 0.25, 1e21, 2n ** 62n];
  for (const value of [...numbers, '', "'); drop table x; --", '\\ $1 é', null, false]) {
    const statement = sql`select ${value} as value, ${value}::text as text`;
    expect(await db.prepared(statement)).toEqual(await db.rows(statement));
  }
});

test('several statements stand or fall together, and a rollback leaves them usable', async () => {
  await db.execute(sql`create table public.kept (n integer check (n > 0))`);
  const add = (a: number, b: number) =>
    db.prepared(sql`insert into public.kept values (${a}); insert into public.kept values (${b});
      select sum(n)::integer from public.kept`);
  await expect(add(1, -1)).rejects.toThrow('check constraint');
  expect(await add(2, 3)).toEqual([{ sum: 5 }]);
  const attempt = db.transaction(async (inner) => {
    await inner.prepared(sql`delete from public.kept where n = ${2}`);
    throw new Error('Undone');
  });
  await expect(attempt).rejects.toThrow('Undone');
  expect(await db.prepared(sql`delete from public.kept where n = ${2} returning n`)).toEqual([{ n: 2 }]);
});

test('a connection prepares each shape once, and keeps a limited number', () =>
  db.connection(async (one) => {
    const before = (await one.row(COUNT)).count;
    for (let n = 0; n < 1100; n++) expect(await one.preparedRow(sql`select ${n} + 1 as n`)).toEqual({ n: n + 1 });
    expect((await one.row(COUNT)).count).toBe(before + 1);
    for (let n = 0; n < 200; n++)
      expect(await one.preparedRow(sql`select ${n} as ${identifier(`n${n}`)}`)).toEqual({ [`n${n}`]: n });
    expect((await one.row(COUNT)).count).toBe(150);
  }));

test('an edit does not read the earlier ones, on statistics from an empty table', async () => {
  await load('Edited', `N\n${'1\n'.repeat(1000)}`);
  await db.execute(
    sql`alter table millrace.supersession set (autovacuum_enabled = off); analyze millrace.supersession`,
  );
  const { id: tableId, attributes } = await table('Edited');
  const values = new Map([[attributes.find(({ name }) => name === 'N').id, '2']]);
  const edit = (on, versions) =>
    saveChanges({ ...context, db: on }, models.source, {
      tables: [{ tableId, changes: versions.map((version) => ({ action: 'update', version, values })) }],
    });
  const earlier = Array.from({ length: 400 }, (_, at) => at + 1);
  await edit(db, earlier);
  const READ = sql`select sum(pg_stat_get_xact_tuples_returned(oid))::integer as rows from pg_class where relname like 'supersession%'`;
  await db.transaction(async (one) => {
    await one.execute(sql`discard plans`);
    const before = await one.row(READ);
    expect(await edit(one, [900])).toMatchObject([{ updated: 1 }]);
    expect((await one.row(READ)).rows - before.rows).toBeLessThan(20);
    await expect(edit(one, [400])).rejects.toThrow('Nothing was saved');
  });
});
