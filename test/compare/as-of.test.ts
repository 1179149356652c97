import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMoment } from '../../src/engine/as-of/moment.js';
import { LostPastError } from '../../src/engine/as-of/past-pin.js';
import { readRows } from '../../src/engine/reading/page.js';
import { readTotals } from '../../src/engine/reading/totals.js';
import { transfer } from '../../src/engine/transfer/transfer.js';
import { UserError } from '../../src/platform/user-error.js';
import { readNamed } from '../../src/records/named-choices.js';
import { CODE, daily, daysAgo, RATE, RATES } from '../history/support.js';
import { csv, refusal } from '../support/engine.js';
import { testComparing } from './support.js';

const history = await testComparing();
const { apply, load, lines, now, update, context, table, ids } = history;

const key = fc.integer({ min: 1, max: 4 });
const keys = fc.uniqueArray(key, { maxLength: 3 });
const KINDS = { feed: 5, byKey: 1, insert: 2, update: 3, remove: 2, undo: 3, restore: 2, move: 1, prune: 2, purge: 1 };
const step = fc.record({
  kind: fc.constantFrom(...Object.entries(KINDS).flatMap(([kind, weight]) => Array<string>(weight).fill(kind))),
  ...{ key, keys, pick: fc.nat(2) },
});

const FED = { name: 'in', from: 'feed' };
const SORTS = {
  latest: {},
  all: { defaultDataRange: 'all' },
  partitioned: { storageType: 'partitioned' },
  inParts: { pipes: [FED], storageType: 'partitioned', advancedProperties: 'partRecords=1' },
  unread: { pipes: [FED], defaultDataRange: 'all' },
  selfUpdating: { pipes: [FED, { name: 'old', type: 'lookup', index: { Key: 'in.Key' } }], supersedeOnPipe: 'old' },
};
const RANGES = [{}, { range: 'all' }, { range: 'latest', history: true }] as const;
const SHOWN = 'Key,N,UID,UpdateAction';

let [tables, serial] = [0, 0];

async function define(name: string, sort: string) {
  const pipes = SORTS[sort].pipes?.map((pipe) => ({ ...pipe, from: pipe.from ? `${name} feed` : name }));
  const attributes = (isComputed) =>
    ['Key', 'N'].map((each) => ({ name: each, type: 'integer', ...(isComputed && { expression: `in.${each}` }) }));
  const [first, second] = attributes(pipes);
  await apply(
    { name: `${name} feed`, attributes: attributes(false) },
    { name: `${name} archive`, auditManualChanges: true, attributes: attributes(false) },
    {
      ...{ name, ...SORTS[sort], pipes, auditManualChanges: true },
      retention: { keepRecordsets: 2, keepSupersededRecordsets: 3 },
      attributes: [{ ...first, primaryKey: true }, second],
    },
  );
}

async function take(name: string, sort: string, { kind, key, keys, pick }) {
  const N = ++serial;
  const file = csv(
    'Key,N',
    keys.map((each) => [sort === 'all' || sort === 'unread' ? each + 4 * pick : each, N]),
  );
  const runs = 'pipes' in SORTS[sort];
  const picked = async () => (await ids(name)).at(-1 - pick) ?? 0;
  const actions = {
    feed: () => (runs ? load(`${name} feed`, file).then(() => history.run(name)) : load(name, file)),
    byKey: () => (runs ? history.run(name, { force: true }) : load(name, file, { key: ['Key'] })),
    insert: () => history.insert(name, { Key: key, N }),
    update: () => update(name, { Key: key }, { N }),
    remove: () => history.remove(name, { Key: key }),
    undo: async () => history.undo(name, { recordset: await picked() }),
    restore: () => history.restore(name),
    move: async () => {
      const [tableId, targetId] = [(await table(name)).id, (await table(`${name} archive`)).id];
      await transfer(context, history.models.source, { tableId, targetId, recordsetId: await picked(), move: true });
    },
    prune: () => history.prune(name),
    purge: () => history.age(name, 15).then(() => history.retention.system(context)),
  };
  await actions[kind]().catch((error) => (error instanceof UserError ? null : Promise.reject(error)));
}

async function deletedFrom(name: string) {
  const found = 'select coalesce(sum(deleted_records), 0)::integer as n from millrace.recordset where table_id = $1';
  return (await history.pool.query(found, [(await table(name)).id])).rows[0].n;
}

function expectedDifferences(before: string, after: string) {
  const [was, is] = [before, after].map(
    (text) => new Map((text.match(/\S+/g) ?? []).map((line) => [line.split(':')[0], line.split(':', 2).join(':')])),
  );
  return [
    ...[...is].flatMap(([each, line]) => (was.has(each) ? [] : `+${line}`)),
    ...[...was].flatMap(([each, line]) => (is.has(each) ? [] : `-${line}`)),
    ...[...is].flatMap(([each, line]) => (was.has(each) && was.get(each) !== line ? `${was.get(each)}>${line}` : [])),
  ].join(' ');
}

test.each(Object.keys(SORTS))(
  '%s: each past moment gives what was read then, or says that it is lost',
  async (sort) => {
    const property = fc.asyncProperty(fc.array(step, { minLength: 14, maxLength: 14 }), async (steps) => {
      const name = `Random ${++tables}`;
      await define(name, sort);
      const moments: { asOf: string; read: string[]; deleted: number }[] = [];
      for (const each of [{ kind: 'feed', key: 1, keys: [1, 2, 3], pick: 0 }, ...steps]) {
        await take(name, sort, each);
        const read = await Promise.all(RANGES.map((range) => lines(name, SHOWN, range)));
        moments.push({ asOf: await now(), read, deleted: await deletedFrom(name) });
      }
      const last = moments.at(-1)!;
      for (const { asOf, read, deleted } of moments) {
        for (const [at, range] of RANGES.entries()) {
          const reading = await history.reading(name, { ...range, asOf }).catch((error) => {
            if (!(error instanceof LostPastError) || deleted === last.deleted) throw error;
          });
          if (!reading) continue;
          expect(await lines(name, SHOWN, { ...range, asOf })).toBe(read[at]);
          expect(reading.pinned.records).toBe(read[at].match(/\S+/g)?.length ?? 0);
          if (at === 0)
            expect(await history.differences(name, 'Key,N', { from: asOf })).toBe(
              expectedDifferences(read[0], last.read[0]),
            );
        }
      }
    });
    const seed = Number(process.env.SEED ?? 3) + sort.length;
    await fc.assert(property, { seed, numRuns: Number(process.env.RUNS ?? 1), endOnFailure: true });
  },
);

test('a rebuild is seen whole or not at all, and so is its rollback', async () => {
  await load('Factor', 'N\n1\n');
  const pipes = [{ name: 'factor', from: 'Factor', type: 'lookup', dataToRead: 'latest', readFutureData: true }];
  const attributes = [{ name: 'N', type: 'integer', expression: 'factor.N' }];
  await apply(daily('Days', 2, { defaultDataRange: 'all', pipes, attributes }));
  await history.run('Days');
  const first = await now();
  await load('Factor', 'N\n2\n');
  await history.runs.run(context, { tableId: (await table('Days')).id, force: true, from: daysAgo(2) });
  const rebuilt = await now();
  await history.rollback('Days');
  const undone = await now();
  await history.restore('Days');
  const read = await Promise.all([first, rebuilt, undone, await now()].map((asOf) => lines('Days', 'N', { asOf })));
  expect(read).toEqual(['1 1', '2 2', '1 2', '2 2']);
  const { earlier } = (await history.reading('Days', { asOf: rebuilt })).selection.past!;
  expect(await lines('Days', 'N', { asOf: earlier })).toBe('1 1');
});

test('a moment is refused only where retention or the purge took records that it showed', async () => {
  const retention = { keepRecordsets: 1, keepSupersededRecordsets: 1 };
  await apply({ name: 'Kept', auditManualChanges: true, retention, attributes: [CODE, RATE] });
  await load('Kept', 'Code,Rate\nOld,1\n');
  const old = await now();
  await load('Kept', RATES);
  const uncorrected = await now();
  await update('Kept', { Code: 'A' }, { Rate: 11 });
  const corrected = await now();
  await history.prune('Kept');
  await update('Kept', { Code: 'B' }, { Rate: 21 });
  for (const asOf of ['2000-01-01', old, uncorrected])
    expect(await refusal(lines('Kept', 'Rate', { asOf }))).toContain('older than what retention has kept');
  expect(await lines('Kept', 'Rate', { asOf: corrected })).toBe('11 20');

  const mistaken = await now();
  await history.rollback('Kept');
  expect(await lines('Kept', 'Rate', { asOf: mistaken })).toBe('11 21');
  await history.age('Kept', 15);
  await history.retention.system(context);
  expect(await refusal(lines('Kept', 'Rate', { asOf: mistaken }))).toContain('its records have been purged');
  expect(await lines('Kept', 'Rate', { asOf: corrected })).toBe('11 20');
});

test('it says which records have been overwritten or deleted in place since', async () => {
  await apply({ name: 'Plain', auditManualChanges: false, attributes: [CODE, RATE] });
  await load('Plain', `${RATES}C,30\n`);
  const asOf = await now();
  await update('Plain', { Code: 'A' }, { Rate: 11 });
  await history.remove('Plain', { Code: 'C' });
  const reading = await history.reading('Plain', { asOf });
  expect(reading.warnings.join()).toContain('2 records of Plain were overwritten or deleted in place');
  const { rows, total } = await readRows(reading);
  expect([total, ...rows.map(({ isOverwritten }) => isOverwritten)]).toEqual([2, true, false]);
  expect((await history.open('Plain', { from: asOf })).warnings).toEqual(reading.warnings);
  expect((await history.reading('Plain', { asOf: await now() })).warnings).toEqual([]);
});

test("a view's related attributes, Display Names and totals are those of the same moment", async () => {
  await apply(
    {
      name: 'Shops',
      attributes: [
        { ...CODE, primaryKey: true },
        { name: 'Town', type: 'string', displayName: true },
      ],
    },
    {
      name: 'Sales',
      attributes: [CODE, RATE],
      relationships: [{ name: 'Shop', foreignKey: 'Code', refersTo: 'Shops', key: 'Code' }],
      views: [{ name: 'Towns', attributes: ['Code', { attribute: 'Town', relationship: 'Shop' }, 'Rate'] }],
    },
  );
  await load('Shops', 'Code,Town\nA,Ayr\nB,Bath\n');
  await load('Sales', RATES);
  const asOf = await now();
  await load('Shops', 'Code,Town\nA,Alloa\nB,Bude\n');
  await load('Sales', 'Code,Rate\nA,1\n');
  const reading = await readNamed(context, await history.model(), await table('Sales'), { view: 'Towns', asOf });
  const { rows } = await readRows(reading);
  expect(rows.map(({ values, names }) => [names[0]?.name, ...values].join())).toEqual([
    'Ayr,A,Ayr,10',
    'Bath,B,Bath,20',
  ]);
  expect(await readTotals(reading)).toEqual([null, null, '30']);
  expect(await lines('Sales', 'Rate', { asOf: '2000-01-01' })).toBe('');
  expect(await lines('Sales', 'Rate', { asOf: '2999-01-01' })).toBe('1');
});

test("a moment is in the system's time zone, and a day stands for its end", async () => {
  const system = { ...(await history.model()).system, timeZone: 'Europe/Berlin' };
  const instant = async (text: string) => (await readMoment(history.db, system, text)).instant;
  expect(await instant('2026-03-31')).toBe('2026-03-31 21:59:59.999999+00');
  expect(await instant('2026-01-31T12:00')).toBe('2026-01-31 11:00:00+00');
  expect(await instant('2026-01-31T12:00:00.123Z')).toBe('2026-01-31 12:00:00.123+00');
  for (const text of ['', 'yesterday', '2026-02-30', '2026-03-29 02:30'])
    expect(await refusal(instant(text))).toContain('Write a moment as');
  const range = { recordsetId: (await ids('Sales'))[0] };
  expect(await refusal(lines('Sales', 'Rate', { range, asOf: '2026-01-01' }))).toContain('Choose one or the other');
});
