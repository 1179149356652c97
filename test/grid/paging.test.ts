import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { countRows } from '../../src/engine/reading/count.js';
import { readRows } from '../../src/engine/reading/page.js';
import { readScreen } from '../../src/engine/reading/read-screen.js';
import { tableScreen } from '../../src/engine/reading/screen.js';
import { streamRows } from '../../src/engine/reading/stream.js';
import { changing } from '../changes/support.js';
import { csv, testEngine } from '../support/engine.js';

const engine = await testEngine();
const { apply, load, table, models, context } = engine;
const { update, remove } = changing(engine);

/** Each in the order that people expect. */
const VALUES = {
  Word: ['a', 'A', 'B', 'é', 'Z'],
  Tag: ['a', 'B', 'é'],
  Count: ['-2', '0', '10'],
  Amount: ['-0.5', '2.25', '10'],
  Ratio: ['0.1', '0.30000000000000004'],
  At: ['2026-01-01 00:00:00.000001', '2026-01-01 00:00:00.000002', '2026-06-01 12:00:00'],
  Ok: ['false', 'true'],
};
const TYPES = {
  Word: 'string',
  Tag: 'string',
  Count: 'integer',
  Amount: 'decimal',
  Ratio: 'float',
  At: 'datetime',
  Ok: 'trueFalse',
};
const NAMES = Object.keys(VALUES);

/** A record holds each value's rank, or null. */
let records = fc
  .sample(
    fc.record(Object.fromEntries(NAMES.map((name) => [name, fc.option(fc.nat(VALUES[name].length - 1), { freq: 4 })]))),
    { numRuns: 45, seed: 8 },
  )
  .map((record, at) => ({ ...record, Id: String(at) }));

beforeAll(async () => {
  const attributes = NAMES.map((name) => ({ name, type: TYPES[name], indexed: name === 'Tag' || name === 'Count' }));
  await apply({
    name: 'Mixed',
    defaultDataRange: 'all',
    attributes: [{ name: 'Id', type: 'integer', primaryKey: true }, ...attributes],
  });
  for (const some of [records.slice(0, 30), records.slice(30)])
    await load(
      'Mixed',
      csv(
        `Id,${NAMES}`,
        some.map((record) => [record.Id, ...NAMES.map((name) => VALUES[name][record[name]] ?? '')]),
      ),
    );
  await update('Mixed', { Id: 3 }, { Word: 'Z' });
  await remove('Mixed', { Id: 7 });
  records = records
    .filter(({ Id }) => Id !== '7')
    .map((record) => (record.Id === '3' ? { ...record, Word: 4 } : record));
});

const TESTS = {
  equals: (own, given) => own === given,
  notEquals: (own, given) => own !== given,
  isNull: (own) => own === null,
  isNotNull: (own) => own !== null,
};

const condition = fc.record({
  name: fc.constantFrom(...NAMES),
  comparator: fc.constantFrom(...Object.keys(TESTS)),
  rank: fc.nat(1),
});

test('paging either way through any filter and sort gives each record once, as the download does', async () => {
  const [model, mixed] = [await models.current(context), await table('Mixed')];
  const idOf = (name) => mixed.attributes.find((each) => each.name === name).id;
  const sorts = fc.uniqueArray(fc.record({ name: fc.constantFrom(...NAMES), descending: fc.boolean() }), {
    maxLength: 3,
    selector: ({ name }) => name,
  });
  const property = fc.asyncProperty(
    ...[
      fc.array(condition, { maxLength: 2 }),
      fc.constantFrom('all', 'any'),
      sorts,
      fc.integer({ min: 2, max: 9 }),
      fc.boolean(),
    ],
    async (conditions, match, sort, size, remembers) => {
      const terms = conditions.map(({ name, comparator, rank }) => ({
        ...{ attributeId: idOf(name), comparator, expression: null, ignoreCase: false },
        values: comparator.startsWith('is') ? [] : [VALUES[name][rank]],
      }));
      const passes = (record) =>
        conditions[match === 'all' ? 'every' : 'some'](({ name, comparator, rank }) =>
          TESTS[comparator](record[name], rank),
        );
      const weight = (record, { name, descending }) =>
        record[name] === null ? 99 : descending ? -record[name] : record[name];
      const expected = records
        .filter((record) => conditions.length === 0 || passes(record))
        .toSorted((a, b) => sort.map((key) => weight(a, key) - weight(b, key)).find(Boolean) ?? 0)
        .map(({ Id }, at) => [at + 1, Id]);

      // Within a transaction nothing is remembered from one reading to the next, as when each page meets another process.
      await context.db.transaction(async (db) => {
        const open = () =>
          readScreen(
            remembers ? context : { ...context, db },
            model,
            { ...tableScreen(mixed), backgroundFilter: { match, terms } },
            {
              sort: sort.map(({ name, descending }) => ({ key: String(idOf(name)), descending })),
            },
          );
        const walk = async (at, way) => {
          const page = await readRows(await open(), at, size);
          expect(page.restarted).toBe(false);
          const rows = page.rows.map(({ values }, row) => [page.firstRow + row, values[0]]);
          const rest = page[way] ? await walk(page[way], way) : [];
          return way === 'next' ? [...rows, ...rest] : [...rest, ...rows];
        };
        expect(await walk('last', 'previous')).toEqual(expected);
        expect(await walk(undefined, 'next')).toEqual(expected);
        expect(await countRows(await open())).toBe(expected.length);
        const streamed = [];
        await streamRows(await open(), async (batches) => {
          for await (const rows of batches) streamed.push(...rows.map(([id]) => id));
        });
        expect(streamed).toEqual(expected.map(([, id]) => id));
      });
    },
  );
  await fc.assert(property, { seed: 2027, numRuns: 40 });
});

test('a remembered order or count does not outlive a change, even one made in place', async () => {
  await apply({
    name: 'Live',
    auditManualChanges: false,
    attributes: ['Id', 'N'].map((name) => ({ name, type: 'integer' })),
  });
  await load('Live', 'Id,N\n1,5\n2,6\n3,7');
  const key = String((await table('Live')).attributes[1].id);
  const [{ id: recordsetId }] = await engine.recordsets('Live');
  const seen = async (range) => {
    const reading = await engine.reading('Live', {
      range,
      sort: [{ key, descending: true }],
      quickFilters: { [key]: '>5' },
    });
    return [await countRows(reading), ...(await readRows(reading)).rows.map(({ values }) => values[0])];
  };
  for (const range of ['latest', { recordsetId }]) expect(await seen(range)).toEqual([2, '3', '2']);
  await update('Live', { Id: 1 }, { N: 9 });
  for (const range of ['latest', { recordsetId }]) expect(await seen(range)).toEqual([3, '1', '3', '2']);
});
