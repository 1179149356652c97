import { expect, test } from 'vitest';
import { comparable, describeFailure, emitComparison, emitFailure } from '../../src/expression/index.js';
import { sql, type Sql } from '../../src/platform/sql.js';
import type { ScalarType } from '../../src/platform/value-type.js';
import { testDatabase } from '../support/database.js';
import { compile, evaluator } from './harness.js';

const { pool } = await testDatabase();
const { evaluate } = evaluator(pool);
await pool.query(`
  create table facts as
  select n::bigint, n::text collate "C" as s, date '2026-01-01' + n as day, timestamptz '2026-01-01 12:00Z' + n * interval '1 day' as time
  from generate_series(1, 2000) n;
  analyze facts`);

async function plan(query: Sql) {
  const settings =
    'set local parallel_setup_cost = 0; set local parallel_tuple_cost = 0; set local min_parallel_table_scan_size = 0';
  const results = (await pool.query(`${settings}; explain ${query.text}`)) as unknown as { rows: object[] }[];
  return JSON.stringify(results.at(-1)!.rows);
}

test.each(['in.d * in.e', 'in.d - in.e', 'in.s == in.t', 'in.d + in.e - in.d + in.e', 'if(in.e != 0, in.d / in.e)'])(
  '%s is inline SQL',
  (text) => {
    const compiled = compile(text);
    expect(compiled.defined).toEqual([]);
    expect(compiled.sql.text).not.toMatch(/millrace|select|now\(\)/);
  },
);

test.each<[string, (inner: string) => string, string]>([
  ['sums', (inner) => `abs(${inner}) - in.d`, '-1'],
  ['averages', (inner) => `average([${inner}, in.d])`, '1'],
  ['branches', (inner) => `if(in.d, abs(${inner}) - in.d, in.e)`, '-1'],
  ['tests', (inner) => `if(${inner}, abs(in.d + in.e + in.d + in.e + in.d) - in.d)`, '2'],
  ['fallbacks', (inner) => `ifNull(in.e, abs(${inner}) - in.d)`, '-1'],
  ['lists', (inner) => `last(if(in.d, [${inner}, 1]))`, '1'],
  ['conversions', (inner) => `toInteger("" + ${inner})`, '1'],
])('nested %s give SQL that grows in step with them, and runs', async (_, wrap, result) => {
  const nested = (levels: number) => Array.from({ length: levels }).reduce<string>(wrap, 'in.d');
  const size = (levels: number) => {
    const compiled = compile(nested(levels));
    return [compiled.sql, ...compiled.defined].reduce((total, { text }) => total + text.length, 0);
  };
  expect(size(40)).toBeLessThan(size(20) * 2.5);
  expect(await evaluate(nested(40), { in: { d: 1 } })).toBe(result);
});

test.each<[string, ScalarType, string, ScalarType]>([
  ['s', 'string', 's', 'bigstring'],
  ['day', 'date', 'time', 'datetime'],
])('a comparison of %s (%s) with %s (%s) can join by hash', async (left, leftType, right, rightType) => {
  const side = { s: sql`s`, day: sql`day`, time: sql`time` } as Record<string, Sql>;
  const on = emitComparison(
    '==',
    { sql: sql`a.${side[left]!}`, type: leftType },
    { sql: sql`b.${side[right]!}`, type: rightType },
  );
  const query = sql`select count(*)::integer from facts a join facts b on ${on}`;
  expect(comparable(leftType, rightType)).toBe(true);
  expect(await plan(query)).toContain('Hash Join');
  expect((await pool.query(query.text)).rows).toEqual([{ count: 2000 }]);
});

test('a plain comparison with null is null', async () => {
  const one = { sql: sql`1`, type: 'integer' } as const;
  const typedNull = emitComparison('==', one, { sql: sql`null::numeric`, type: 'decimal' });
  const untyped = emitComparison('<', { sql: sql`null`, type: 'null' }, one);
  expect((await pool.query(sql`select ${typedNull} as a, ${untyped} as b`.text)).rows).toEqual([{ a: null, b: null }]);
  expect(comparable('string', 'integer')).toBe(false);
});

test('a failure is raised only when it is reached, and allows a parallel plan', async () => {
  const query = (above: number) =>
    sql`select sum(case when n > ${above} then ${emitFailure(sql`'100% wrong'`, sql`bigint`)} else 1 end) from facts`;
  expect(await plan(query(2000))).toContain('Partial Aggregate');
  expect((await pool.query(query(2000).text)).rows).toEqual([{ sum: '2000' }]);
  expect(await pool.query(query(1999).text).catch(describeFailure)).toBe('100% wrong');
});

test('a constant in a branch is not computed for an estimate either', async () => {
  const branch = compile('if(in.i > 5, 1 / 0, 2)').sql;
  const query = sql`select count(*) from facts, (select 1::bigint as a1 offset 0) source where n > ${branch}`;
  expect((await pool.query(query.text)).rows).toEqual([{ count: '1998' }]);
});

test("errors that users' values did not cause are not described", async () => {
  expect(await pool.query('select * from nowhere').catch(describeFailure)).toBeNull();
  expect([new Error('division by zero'), 'MR001', null].map(describeFailure)).toEqual([null, null, null]);
});

test('the end of a month takes no extra layer', () => {
  expect(compile('dateAdd(dateAdd(dateTrunc(in.day, _MONTH), _MONTH, 1), _DAY, -1)').defined).toEqual([]);
});
