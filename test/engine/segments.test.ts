import { beforeAll, describe, expect, test } from 'vitest';
import { readRows } from '../../src/engine/reading/page.js';
import { OWN_SEGMENT_RECORDS as LARGE } from '../../src/engine/recordsets/complete.js';
import { segmentsOf } from '../../src/engine/storage/segment.js';
import { csv, refusal, testEngine } from '../support/engine.js';

const { reading, db, pool, jobs, table, apply, load, run, read, values, rollback, recordsets, strays } =
  await testEngine();

const WORDS = ['Z', 'é', null, 'a', 'B'];
const ids = (first, count) => Array.from({ length: count }, (_, at) => first + at);
const wordOf = (id) => WORDS[id % WORDS.length];
const rankOf = (id) => (id % 11 === 0 ? null : id % 7);
/** Empty rows leave gaps between the lines that the records stand on. */
const file = (some) =>
  csv(
    'Id,Word,Rank',
    some.map((id) => [id % 1000 === 0 ? `\n${id}` : id, wordOf(id), rankOf(id)]),
  );
const attributes = (id = {}, rank = {}) => [
  { name: 'Id', type: 'integer', primaryKey: true, ...id },
  { name: 'Word' },
  { name: 'Rank', type: 'integer', ...rank },
];
/** A failed `toEqual` of this size would take minutes to print. */
function expectSame(found, wanted) {
  const at = wanted.findIndex((value, place) => String(found[place]) !== String(value));
  expect([found.length, at, found[at]]).toEqual([wanted.length, -1, wanted[at]]);
}

describe('a table with small and large recordsets, some rolled back', () => {
  const active = [...ids(1, 3), ...ids(100_000, LARGE), ...ids(10, 4), ...ids(300_000, LARGE), ...ids(30, 2)];

  beforeAll(async () => {
    await apply({ name: 'Mixed', defaultDataRange: 'all', attributes: attributes() });
    for (const some of [ids(1, 3), ids(100_000, LARGE), ids(10, 4), ids(200_000, LARGE), ids(20, 5)])
      await load('Mixed', file(some));
    await rollback('Mixed', 2);
    for (const some of [[], ids(300_000, LARGE), ids(30, 2)]) await load('Mixed', file(some));
    const own = (await segmentsOf(db, (await table('Mixed')).id)).filter((segment) => segment.own);
    expect(own).toHaveLength(3);
    // One is left as it is until a worker comes to it.
    await jobs.indexSegment(own[0].id);
  });

  async function walk(request, backwards, size) {
    const screen = await reading('Mixed', request);
    const pages = [];
    for (let at = backwards ? 'last' : undefined; ;) {
      const page = await readRows(screen, at, size);
      pages.push(page.rows.map((record) => record.values[0]));
      at = backwards ? page.previous : page.next;
      if (!at) return (backwards ? pages.reverse() : pages).flat();
    }
  }

  test('reads in the order that the records were made, each with its own UID', async () => {
    expectSame(await values('Mixed', 'Id'), active);
    expect(new Set(await values('Mixed', 'UID')).size).toBe(active.length);
    expect(await values('Mixed', 'Id', { range: 'latest' })).toEqual(['30', '31']);
  });

  test('reads a rolled-back recordset only when asked for it', async () => {
    const [small, large] = (await recordsets('Mixed')).filter(({ status }) => status === 'rolledBack');
    expectSame(await values('Mixed', 'Id', { range: { recordsetId: small.id } }), ids(20, 5));
    expectSame(await values('Mixed', 'Id', { range: { recordsetId: large.id } }), ids(200_000, LARGE));
  });

  test.each([false, true])('pages across every boundary (backwards: %s)', async (backwards) => {
    for (const size of [LARGE + 3, 6668]) expectSame(await walk({}, backwards, size), active);
  });

  test.each([
    ['Word', false],
    ['Word', true],
    ['Rank', false],
    ['Rank', true],
  ])('pages by %s with nulls last and ties in order (descending: %s)', async (name, descending) => {
    const placeOf = name === 'Rank' ? rankOf : (id) => wordOf(id) && ['a', 'B', 'é', 'Z'].indexOf(wordOf(id));
    const weight = (id) => (placeOf(id) === null ? 99 : descending ? -placeOf(id) : placeOf(id));
    const sorted = active.toSorted((a, b) => weight(a) - weight(b));
    const attributeId = (await table('Mixed')).attributes.find((each) => each.name === name).id;
    const request = { sort: [{ key: String(attributeId), descending }] };
    for (const backwards of [false, true]) expectSame(await walk(request, backwards, 3400), sorted);
    expectSame(await values('Mixed', 'Id', request), sorted);
  });

  test('holds its key across both kinds, and frees the keys that were rolled back', async () => {
    expect(await refusal(load('Mixed', file([5, 100_007])))).toContain('2 records would have "100007" (see line 3)');
    expect(await refusal(load('Mixed', file([...ids(500_000, LARGE), 11])))).toContain('would have "11"');
    await load('Mixed', file([20, 200_001]));
    await rollback('Mixed');
  });

  test('is read whole by a run, whose own large recordset keeps the order', async () => {
    await apply({
      name: 'Copy',
      pipes: [{ from: 'Mixed' }, { from: 'Mixed', filter: { all: [{ attribute: 'Id', is: 'lessThan', value: 3 }] } }],
      outputFilter: '_out.Id % 5 != 0',
      attributes: [{ name: 'Id', type: 'integer', expression: '_this.Id' }],
    });
    await run('Copy');
    expectSame(await values('Copy', 'Id'), [...active.filter((id) => id % 5 !== 0), 1, 2]);
  });

  test.each([2, 12, 31, 119_999, 300_001])('names the record %i when a run fails on it', async (id) => {
    const broken = { name: 'Share', type: 'decimal', expression: `1 / (in.Id - ${id})` };
    await apply({ name: 'Broken', pipes: [{ from: 'Mixed' }], attributes: [broken] });
    expect(await refusal(run('Broken'))).toMatch(new RegExp(`attribute Share: division by zero.*Id = ${id},`));
  });

  test('keeps every value and UID through retyping, and reads a new attribute as null', async () => {
    const before = await read('Mixed', ['Id', 'Rank', 'UID']);
    const define = (rank, extra) =>
      apply({ name: 'Mixed', defaultDataRange: 'all', attributes: [...attributes({}, rank), extra] });
    await define({ type: 'string' }, { name: 'Extra', type: 'date' });
    await define({ type: 'float' }, { name: 'Extra', type: 'trueFalse' });
    expectSame(await read('Mixed', ['Id', 'Rank', 'UID']), before);
    expect(new Set(await values('Mixed', 'Extra'))).toEqual(new Set([null]));
    expect(await refusal(define({ type: 'trueFalse' }, { name: 'Extra' }))).toMatch(/would lose [\d,]+ stored values/);
    await load('Mixed', 'Id,Word,Rank,Extra\n77,a,0.5,true\n');
    expect((await read('Mixed', ['Id', 'Rank', 'Extra'])).at(-1)).toEqual(['77', '0.5', 't']);
    expect(await strays()).toEqual([]);
  });
});

test('a key keeps its UID from each recordset to the next, on either side of the size limit', async () => {
  await apply({ name: 'Carried', attributes: attributes() });
  const given = new Set();
  let previous = new Map();
  const files = [ids(1, 5), ids(3, LARGE), ids(1, LARGE + 9).reverse(), ids(9000, LARGE - 1), [9000, 1]];
  for (const some of files) {
    await load('Carried', file(some));
    const uids = new Map(await read('Carried', ['Id', 'UID']));
    expectSame([...uids.keys()], some);
    expect(new Set(uids.values()).size).toBe(some.length);
    expect([...uids].find(([id, uid]) => (previous.has(id) ? previous.get(id) !== uid : given.has(uid)))).toBeFalsy();
    uids.forEach((uid) => given.add(uid));
    previous = uids;
  }
  expect((await segmentsOf(db, (await table('Carried')).id)).filter(({ own }) => own)).toHaveLength(2);
  expect(await strays()).toEqual([]);
});

test('a large recordset is indexed once, however often the job comes', async () => {
  await load('Indexed', file(ids(1, LARGE)));
  const { id } = (await segmentsOf(db, (await table('Indexed')).id)).find(({ own }) => own);
  await Promise.all([jobs.indexSegment(id), jobs.indexSegment(id)]);
  expect((await pool.query(`select from pg_indexes where tablename = 's${id}'`)).rowCount).toBe(1);
});
