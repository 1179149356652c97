import { expect, test } from 'vitest';
import { readReport } from '../../src/compare/report.js';
import { readCauses } from '../../src/engine/compare/causes.js';
import { countDifferences, readDifferences } from '../../src/engine/compare/differences.js';
import { inShares } from '../../src/engine/compare/shares.js';
import { KINDS } from '../../src/engine/compare/statement.js';
import { balances, CODE, RATE, RATES, total } from '../history/support.js';
import { csv, refusal } from '../support/engine.js';
import { testComparing } from './support.js';

const history = await testComparing();
const { apply, load, update, open, differences, ids, now } = history;
const BY_CODE = { key: ['code'] };
const named = async (name: string) => (await ids(name)).map(String);

test('previous against latest, each with its corrections, and generated attributes do not count', async () => {
  await apply({ name: 'Rates', auditManualChanges: true, attributes: [CODE, { name: 'Rate', type: 'decimal' }] });
  await load('Rates', 'Code,Rate\nA,1.0\nB,2\nC,3\nE,\nF,7\n');
  expect(await differences('Rates', 'Code', BY_CODE)).toBe('+A +B +C +E +F');
  expect((await open('Rates')).warnings.join()).toContain('no run or import before');
  await update('Rates', { Code: 'F' }, { Rate: 8 });
  await load('Rates', 'Code,Rate\nD,4\nB,9.25\nA,1.00\nE,0\nF,6\n');
  await update('Rates', { Code: 'F' }, { Rate: 8 });
  expect(await differences('Rates', 'Code,Rate', BY_CODE)).toBe('+D:4 -C:3 B:2>B:9.25 E:>E:0');
  expect(await differences('Rates', 'Code', { ...BY_CODE, ignore: ['Rate'] })).toBe('+D -C');
  const { counts, movements } = await readReport(await open('Rates', BY_CODE));
  expect(counts).toMatchObject({ added: 1, removed: 1, changed: 2, unchanged: 2 });
  expect(movements.map(({ before, after, movement }) => [before, after, movement].map(Number))).toEqual([
    [14, 22.25, 8.25],
  ]);
  expect((await history.written('Rates', BY_CODE, 'csv')).trim().split(/\r?\n/).slice(0, 4)).toEqual([
    'Change,Code,Changed attributes,Rate before,Rate after',
    'Added,D,,,4',
    'Removed,C,,3,',
    'Changed,B,Rate,2,9.25',
  ]);
});

test('a manual change is compared by UID where there is no key, and a rolled-back import as it last stood', async () => {
  const [first, correction, second] = await named('Rates');
  expect(await differences('Rates', 'Code,Rate', { to: correction })).toBe('F:7>F:8');
  expect(await differences('Rates', 'Code,Rate', { from: first, to: correction })).toBe('F:7>F:8');
  expect(await refusal(differences('Rates', 'Code'))).toContain('Rates has no primary key');
  await history.undo('Rates', { recordset: Number(second) });
  expect(await differences('Rates', 'Code', { ...BY_CODE, from: second, to: first })).toBe('+C -D B>B E>E');
});

test('a null key matches a null key, and not an empty or zero one', async () => {
  const attributes = [RATE, { name: 'Day', type: 'date' }, { name: 'On', type: 'trueFalse' }, CODE];
  await apply({ name: 'Nulls', attributes });
  await load('Nulls', 'Rate,Day,On,Code\n,,,a\n0,1970-01-01,false,b\n1,,true,c\n');
  await load('Nulls', 'Rate,Day,On,Code\n0,1970-01-01,false,b\n,,,z\n1,,,c\n');
  expect(await differences('Nulls', 'On,Code', { key: ['Rate', 'Day', 'On'] })).toBe('+:c -true:c :a>:z');
});

test.each([
  ['unchanged on both sides', 'A,1\nA,1\n', 'A,1\nA,1\n', '2 records', 'Code = "A"'],
  ['before, and matched', 'A,1\nB,1\nB,1\n', 'A,1\nB,1\nC,1\n', '2 records', 'Code = "B"'],
  ['after, and matched', 'A,1\nB,1\n', 'B,1\nB,2\nB,1\n', '3 records', 'Code = "B"'],
  ['among the added', 'A,1\n', 'A,1\nC,1\nC,2\n', '2 records', 'Code = "C"'],
  ['among the removed', 'A,1\n,1\n,2\n', 'A,1\n', '2 records', 'Code = null'],
  ['on the larger side, and matched', 'A,1\nB,1\n', 'A,1\nB,1\nB,1\n', '2 records', 'Code = "B"'],
  ['on the larger side, with nothing else changed', 'A,1\nB,1\nB,1\n', 'A,1\nB,1\n', '2 records', 'Code = "B"'],
  ['in every record', 'A,1\n'.repeat(15_000), 'A,2\n'.repeat(15_000), '15,000 records', 'Code = "A"'],
])('a key that repeats %s is refused, with its value', async (name, before, after, count, value) => {
  await apply({ name, attributes: [CODE, RATE] });
  for (const rows of [before, after]) await load(name, `Code,Rate\n${rows}`, { force: true });
  const said = await refusal(differences(name, 'Code', BY_CODE));
  expect(said).toMatch(new RegExp(`not unique: ${count} of .* have ${value}`));
  expect(await refusal(countDifferences(await open(name, BY_CODE)))).toBe(said);
});

test('a table that adds up is compared whole, before its last run or import and now', async () => {
  await load('Moves', RATES);
  await apply(balances('Balances', 'Moves'));
  await history.run('Balances');
  await load('Moves', 'Code,Rate\nB,5\nC,1\n');
  await history.run('Balances');
  expect(await differences('Balances', 'Code,Rate', BY_CODE)).toBe('+C:1 B:20>B:25');

  await load('Moves', 'Code,Rate\nB,6\nD,2\n', { key: ['Code'] });
  expect(await differences('Moves', 'Code,Rate', BY_CODE)).toBe('+D:2 B:5>B:6');

  const attributes = [{ name: 'Month', type: 'integer', primaryKey: true }, { ...CODE, primaryKey: true }, RATE];
  await apply({ name: 'Months', defaultDataRange: 'all', attributes });
  await load('Months', 'Month,Code,Rate\n1,A,1\n1,B,2\n');
  await load('Months', 'Month,Code,Rate\n2,A,1\n2,B,3\n');
  expect(await differences('Months', 'Month,Code')).toBe('+2:A +2:B');
  expect(await differences('Months', 'Code,Rate', { ...BY_CODE, ignore: ['Month'] })).toBe('B:2>B:3');
});

test('the causes are the definitions and inputs that differ, all the way upstream', async () => {
  const priced = (expression: string, more: object[] = []) => ({
    name: 'Priced',
    pipes: [
      { name: 'in', from: 'Lines' },
      { name: 'fixed', from: 'Fixed', type: 'lookup' },
    ],
    attributes: [{ ...CODE, primaryKey: true, expression: 'in.Code' }, { ...RATE, expression }, ...more],
  });
  await load('Lines', RATES, { fileName: 'january.csv' });
  await load('Fixed', 'N\n2\n');
  await apply(priced('in.Rate * fixed.N'), total('Total', 'Priced'));
  await history.run('Total');
  await load('Lines', 'Code,Rate\nA,10\nB,21\n', { fileName: 'february.csv' });
  await apply(priced('in.Rate * fixed.N + 1', [{ name: 'Big', type: 'trueFalse', expression: 'in.Rate > 15' }]));
  await history.run('Total');
  const { causes } = await readReport(await open('Priced'));
  expect(causes[0].definitions).toEqual([
    {
      subject: 'Attribute Rate',
      change: 'changed',
      field: 'Expression',
      before: 'in.Rate * fixed.N',
      after: 'in.Rate * fixed.N + 1',
    },
    { subject: 'Attribute Big', change: 'added', field: null, before: null, after: 'in.Rate > 15' },
  ]);
  expect(await differences('Priced', 'Rate,Big')).toBe('20:>21:false 40:>43:true');
  const upstream = (await readReport(await open('Total', { key: ['Sum'] }))).causes;
  expect(
    upstream.map(({ table, reader, definitions, after }) => [
      table.name,
      reader?.name,
      definitions.length,
      after.named[0].fileName,
    ]),
  ).toEqual([
    ['Total', undefined, 0, null],
    ['Priced', 'Total', 2, null],
    ['Lines', 'Priced', 0, 'february.csv'],
  ]);

  const [lines, reader] = [await history.table('Lines'), await history.table('Priced')];
  const barred = { view: new Set([lines.id]), change: new Set<number>(), inputs: new Set([reader.id]) };
  const comparison = await open('Priced');
  const outsider = { ...comparison.context, actor: { ...comparison.context.actor, barred } };
  expect(await readCauses({ ...comparison, context: outsider })).toMatchObject([{ isWithheld: true, definitions: [] }]);
});

test('attributes are as they are now, whatever has been added, renamed or converted', async () => {
  await load('Shaped', 'Code,Rate,Gone\n1,10,x\n2,20,y\n');
  const attributes = [CODE, { name: 'Price', type: 'decimal', renamedFrom: 'Rate' }, { name: 'At', type: 'datetime' }];
  const file = JSON.stringify({ millrace: 1, tables: [{ name: 'Shaped', attributes }] });
  await history.modelFiles.apply(history.context, file, 'model.json', { allowDataLoss: true });
  await load('Shaped', 'Code,Price,At\n1,10,\n2,20,2026-03-31 12:00\n');
  expect(await differences('Shaped', 'Code,Price,At', BY_CODE)).toBe('2:20:>2:20:2026-03-31T12:00:00+00:00');
  const [{ definitions }] = (await readReport(await open('Shaped', BY_CODE))).causes;
  expect(definitions.map(({ subject, field, change }) => `${subject} ${field ?? change}`)).toEqual(
    expect.arrayContaining([
      'Attribute Price Name',
      'Attribute Code Type',
      'Attribute At added',
      'Attribute Gone removed',
    ]),
  );
});

test('two records with more attributes between them than a row can have are compared', async () => {
  const names = Array.from({ length: 850 }, (_, at) => `N${at}`);
  for (const last of [5, 6]) await load('Wide', csv(names.join(), [names.map((_, at) => (at === 849 ? last : 2))]));
  expect(await differences('Wide', 'N849', { key: ['N0'] })).toBe('5>6');
  expect((await readReport(await open('Wide', { key: ['N0'] }))).movements.at(-1)?.movement).toBe('1');
});

test('pages run on through the kinds, and past what one pass keeps', async () => {
  const file = (from: number, rate: number) =>
    csv(
      'Code,Rate',
      Array.from({ length: 21_000 }, (_, at) => [`K${from + at}`, rate]),
    );
  await load('Large', file(0, 1));
  await load('Large', file(3, 2));
  const comparison = await open('Large', BY_CODE);
  const page = async (kinds, offset: number, size: number) =>
    (await readDifferences(comparison, kinds, offset, size))
      .map(({ kind, before, after }) => `${kind} ${(after ?? before)?.[0]}`)
      .join();
  expect(await page(KINDS, 2, 5)).toBe('added K21002,removed K0,removed K1,removed K2,changed K3');
  expect(await page(['changed'], 9999, 2)).toBe('changed K10002,changed K10003');
  expect(await page(KINDS, 21_002, 5)).toBe('changed K20999');
  expect(await page(KINDS, 21_003, 5)).toBe('');
  expect(JSON.parse(await history.written('Large', BY_CODE)).changed).toHaveLength(20_997);
});

test('a large comparison is shared among connections, and gives what one would', async () => {
  await apply({
    name: 'Shared',
    advancedProperties: 'parallelWorkers=1',
    attributes: [CODE, { name: 'Part', type: 'decimal' }, RATE],
  });
  const numbers = Array.from({ length: 21_000 }, (_, at) => at);
  const file = (rows: unknown[][]) => csv('Code,Part,Rate', rows);
  const keyOf = (at: number, part: string) => (at === 7 ? ['', ''] : [`K${at}`, at % 11 === 0 ? '' : part]);
  await load('Shared', file(numbers.filter((at) => at % 50 !== 1).map((at) => [...keyOf(at, '1.5'), 1])));
  const later = numbers.filter((at) => at % 50 !== 2).reverse();
  const rows = later.map((at) => [...keyOf(at, '1.50'), at % 2 === 0 ? 2 : 1]);
  await load('Shared', file(rows));
  const expected = [
    later.filter((at) => at % 50 === 1),
    numbers.filter((at) => at % 50 === 2),
    later.filter((at) => at % 2 === 0),
  ].map((some) => some.map((at) => `K${at}`));
  for (const key of [['Code'], ['Code', 'Part']]) {
    const comparison = await open('Shared', { key });
    expect((await inShares(comparison, async (shares) => shares)).length).toBe(2);
    const { added, removed, changed } = JSON.parse(await history.written('Shared', { key }));
    const written = [added, removed, changed.map(({ after }) => after)];
    expect(written.map((records) => records.map(({ Code }) => Code))).toEqual(expected);
    const counts = await countDifferences(comparison);
    expect(counts).toMatchObject({ added: 420, removed: 420, changed: 10_080, unchanged: 10_080 });
    expect(Object.values(counts.changes)).toEqual([10_080]);
    for (const offset of [400, 10_800]) {
      const page = await readDifferences(comparison, KINDS, offset, 60);
      expect(page.map(({ before, after }) => (after ?? before)?.[0])).toEqual(
        expected.flat().slice(offset, offset + 60),
      );
    }
  }
  await load('Shared', file([...rows, ['K5', 1.5, 1]]));
  expect(await refusal(history.written('Shared', BY_CODE))).toMatch(/not unique: 2 records .* Code = "K5"/);
});

test('Floats in another order do not move their total', async () => {
  await apply({ name: 'Floats', attributes: [CODE, { name: 'Rate', type: 'float' }] });
  await load('Floats', 'Code,Rate\nA,1e14\nB,0.1\nC,-1e14\n');
  await load('Floats', 'Code,Rate\nA,1e14\nC,-1e14\nB,0.1\n');
  const { movements } = await readReport(await open('Floats', BY_CODE));
  expect(movements).toMatchObject([{ before: '0.1', after: '0.1', movement: '0.0' }]);
});

test('ends in the wrong order, and a moment that is still to come, are pointed out', async () => {
  await load('Turned', RATES);
  const between = await now();
  await load('Turned', 'Code,Rate\nA,1\n');
  const [first, second] = await named('Turned');
  const said = async (from: string, to?: string) => (await open('Turned', { from, to })).warnings.join();
  for (const [from, to] of [
    [first, second],
    [between, second],
    [between, 'now'],
    [first, between],
  ]) {
    expect(await said(from, to)).toBe('');
    if (to !== between) expect(await said(to, from)).toContain('shown in reverse');
  }
  expect(await said('now', second)).toBe('');
  expect(await said('2999-01-01')).toContain('2999-01-01 23:59:59 is still to come');
});

test('what cannot be compared is refused with the reason', async () => {
  await apply({ name: 'Pruned', retention: { keepRecordsets: 1 }, attributes: [CODE, RATE] });
  expect(await refusal(open('Pruned'))).toBe('Pruned has no complete recordset to compare.');
  await load('Pruned', RATES);
  const from = await now();
  await load('Pruned', 'Code,Rate\nA,1\n');
  expect(await refusal(open('Pruned', { key: ['Cod'] }))).toContain('no attribute "Cod". Did you mean "Code"?');
  expect(await refusal(open('Pruned', { from: (await named('Rates'))[0] }))).toContain('Pruned has no recordset');
  expect(await refusal(open('Pruned', { from: 'March' }))).toContain('Write a moment as');
  expect(await refusal(open('Pruned', { to: from }))).toContain('Say what to compare that moment with');
  await history.prune('Pruned');
  expect(await refusal(open('Pruned'))).toContain('retention has deleted its records');
  expect(await refusal(open('Pruned', { from }))).toContain('older than what retention has kept');
});
