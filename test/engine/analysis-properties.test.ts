import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMPARATORS } from '../../src/engine/filter/comparators.js';
import { csv, testEngine } from '../support/engine.js';
import { analyse } from './naive/analyse.js';
import { TESTS } from './naive/filters.js';
import { conditionsWith, firstFew, joinable, model, plainLookups, record, SOURCES } from './naive/models.js';
import { ATTRIBUTES } from './naive/values.js';

const { pool, strays, apply, load, run, read, rollback, recordsets } = await testEngine();

let made = 0;

/** Each source adds up from two recordsets, with a rolled-back one between them. */
async function loadSources(data) {
  const sources = {};
  for (const [at, source] of SOURCES.entries()) {
    const records = data[at].map((values, place) => ({ Id: at * 100 + place, ...values }));
    const file = (part) => csv('Id,Code,Day,Qty', part.map(Object.values));
    const name = `${source}${++made}`;
    await apply({ name, defaultDataRange: 'all', attributes: ATTRIBUTES });
    await load(name, file(records.slice(0, 4)));
    await load(name, file([[999, 'a', '2026-01-31', 1]]));
    await rollback(name);
    await load(name, file(records.slice(4)));
    sources[source] = { name, records };
  }
  return sources;
}

const MOST_RECORDS = 3000;

async function expectAsNaive(table, sources, storage = {}) {
  const name = `Out${++made}`;
  const { definition, records, matches } = analyse(table, { Left: sources.Left.records, Right: sources.Right.records });
  fc.pre(records.length <= MOST_RECORDS);
  const pipes = definition.pipes.map((pipe) => ({ ...pipe, from: sources[pipe.from].name }));
  await apply({ ...definition, ...storage, name, pipes });
  const columns = definition.attributes.map((attribute) => attribute.name);
  const expected = records.map((out) => columns.map((each) => out[each]?.toString() ?? null));
  const context = JSON.stringify({ ...definition, attributes: columns });
  if (definition.storageType === 'inMemory') {
    const attributes = definition.attributes.map(({ name: own, type }) => ({
      name: own,
      type,
      expression: `in.${own}`,
    }));
    await apply({ name: `${name} read`, pipes: [{ from: name }], attributes });
    await run(`${name} read`);
    // The rules give the keys no order.
    expect((await read(`${name} read`, columns)).sort(), context).toEqual(expected.sort());
    return;
  }
  await run(name);
  expect(await read(name, columns), context).toEqual(expected);
  const counted = (await recordsets(name))[0].pipeCounts.filter((pipe) => pipe.name in matches);
  expect(Object.fromEntries(counted.map((pipe) => [pipe.name, pipe.matches])), context).toEqual(matches);
}

const seed = Number(process.env.SEED ?? 2026);
const records = (count, offset) => fc.sample(record, { seed: seed + offset, numRuns: count });

test.each([
  ['many duplicates and nulls', 24, 17, 45],
  ['few matches', 6, 3, 20],
  ['one input far larger', 2, 30, 12],
  ['one empty input', 7, 0, 12],
  ['no input', 0, 0, 8],
])('generated models agree with the naive rules: %s', async (_title, left, right, numRuns) => {
  const sources = await loadSources([records(left, 1), records(right, 2)]);
  await fc.assert(
    fc.asyncProperty(model, (table) => expectAsNaive(table, sources)),
    { seed: seed + numRuns, numRuns, endOnFailure: true },
  );
});

test('generated models that are written in parts agree with them too', async () => {
  const sources = await loadSources([records(24, 4), records(17, 5)]);
  const splitting = model.filter(
    (table) => table.type !== 'cartesian' && !table.elements && table.carries !== '_cacheRecord',
  );
  await fc.assert(
    fc.asyncProperty(
      splitting,
      fc.constantFrom(1, 2, 4),
      fc.constantFrom('database', 'partitioned', 'partitioned'),
      (table, workers, storageType) =>
        expectAsNaive(table, sources, { storageType, advancedProperties: `partRecords=1\nparallelWorkers=${workers}` }),
    ),
    { seed, numRuns: Number(process.env.RUNS ?? 40), endOnFailure: true },
  );
  const split = await pool.query(
    'select from millrace.segment where recordset_id is not null group by recordset_id having count(*) > 1',
  );
  expect(split.rowCount).toBeGreaterThan(4);
  expect(await strays()).toEqual([]);
});

/** No attribute has a value twice, and each is null once. The two sides share about half of their values. */
function distinctRecords(side) {
  const order = (salt) =>
    fc.sample(fc.shuffledSubarray([...Array(14).keys()], { minLength: 9, maxLength: 9 }), {
      seed: seed + side + salt,
      numRuns: 1,
    })[0];
  const [codes, days] = [order(10), order(20)];
  return codes.map((code, at) => ({
    Code: at === 2 ? null : (['a', 'A', 'ab', 'b', 'É', 'é'][code] ?? `c${code}`),
    Day: at === 3 ? null : `2026-02-${String(1 + days[at]).padStart(2, '0')}`,
    Qty: at === 2 ? null : code - 3,
  }));
}

const repeatingOne = (all) => [...all, all[5]];

test.each([
  ['a Merge of unique keys is joined', joinable, [distinctRecords(0), distinctRecords(1)], /full join/],
  [
    'a Merge with one key twice is grouped',
    joinable,
    [distinctRecords(0), repeatingOne(distinctRecords(1))],
    /group by/,
  ],
  ['a look-up of unique keys is not grouped', plainLookups, [distinctRecords(0), distinctRecords(1)], /limit 10\b/],
  [
    'a look-up with one key twice is grouped',
    plainLookups,
    [distinctRecords(0), repeatingOne(distinctRecords(0))],
    /group by/,
  ],
  ['the first few of each group are sieved out', firstFew, [records(70, 6), records(50, 7)], /_bar/],
])('in parts, %s, with the same result', async (_title, models, data, mark) => {
  const sources = await loadSources(data);
  const statements = [];
  await fc.assert(
    fc.asyncProperty(models, fc.constantFrom(1, 2), async (table, workers) => {
      await expectAsNaive(table, sources, { advancedProperties: `partRecords=1\nparallelWorkers=${workers}` });
      statements.push(
        (await pool.query('select statement from millrace.step order by activity_id desc limit 1')).rows[0].statement,
      );
    }),
    { seed, numRuns: Number(process.env.RUNS ?? 12), endOnFailure: true },
  );
  expect(statements.filter((statement) => mark.test(statement)).length).toBeGreaterThan(2);
  expect(await strays()).toEqual([]);
});

test('every comparator agrees with the naive rules', async () => {
  expect(Object.keys(TESTS)).toEqual(Object.keys(COMPARATORS));
  const sources = await loadSources([records(40, 3), []]);
  for (const is of Object.keys(COMPARATORS)) {
    const pulls = conditionsWith(is, [])
      .flatMap((each) => fc.sample(each, { seed, numRuns: 3 }))
      .map((term, at) => ({ name: `p${at}`, from: 'Left', group: [], sort: [], filter: { all: [term] } }));
    await expectAsNaive({ type: 'calculate', pulls, lookups: [] }, sources);
  }
});
