import { expect, test } from 'vitest';
import { stampOf, type Change } from '../../src/engine/changes/change.js';
import { readRows } from '../../src/engine/reading/page.js';
import { select } from '../../src/engine/reading/selection.js';
import { OWN_SEGMENT_RECORDS } from '../../src/engine/recordsets/complete.js';
import { csv, refusal, testEngine } from '../support/engine.js';
import { changing } from './support.js';

const engine = await testEngine();
const { apply, load, read, values, recordsets, table, context, pool } = engine;
const { changes, insert, update, remove } = changing(engine);

const CODE = { name: 'Code', type: 'string', primaryKey: true };
const RATE = { name: 'Rate', type: 'decimal', decimalPlaces: 2 };

async function rates(name: string, more: object = {}, content = 'Code,Rate\nA,10\nB,20\n') {
  await apply({ name, attributes: [CODE, RATE], ...more });
  await load(name, content);
  const { id, attributes } = await table(name);
  const typed = (Code?: string, Rate?: string) =>
    new Map([Code, Rate].flatMap((text, at) => (text === undefined ? [] : [[attributes[at].id, text] as const])));
  const seen = async () =>
    (await readRows(await engine.reading(name), undefined, 10)).rows.map(({ version, values }) => ({
      version,
      stamp: stampOf(values),
    }));
  return { id, typed, seen, save: (...list: Change[]) => changes.saveTable(context, { tableId: id, changes: list }) };
}

const lastEntry = async () =>
  (await pool.query(`select * from millrace.audit_entry where kind = 'change' order by id desc limit 1`)).rows[0];
const total = async (name: string, request = {}) => (await select(context, await table(name), request)).pinned.records;

test('an audited change supersedes, keeps the place and the UID, and is labelled', async () => {
  await rates('Audited');
  await update('Audited', { Code: 'A' }, { Rate: 11 }, 'agreed by phone');
  expect(await lastEntry()).toMatchObject({
    summary: 'Updated 1 record: agreed by phone',
    changes: [{ label: 'Rate of Code = "A"', from: '10.00', to: '11.00' }],
  });
  await insert('Audited', { code: 'C', Rate: 3 });
  expect(await read('Audited', ['Code', 'UID', 'UpdateAction', 'UpdatedByName'])).toEqual([
    ['A', '1', 'UPDATE', 'cli'],
    ['B', '2', null, null],
    ['C', '4', 'INSERT', 'cli'],
  ]);
  await remove('Audited', { Code: 'B' });
  expect((await read('Audited', ['Code', 'Rate', 'UpdateAction'], { history: true })).at(-1)).toEqual([
    'B',
    '20',
    'DELETE',
  ]);
  expect(await update('Audited', { Code: 'A' }, { Rate: '11' })).toMatchObject({ recordsetId: null, updated: 0 });
  expect((await recordsets('Audited')).map(({ kind }) => kind)).toEqual(['manual', 'manual', 'manual', 'import']);
  expect(await refusal(remove('Audited', { Code: 'B' }))).toContain('No record of Audited has Code = "B"');
});

test('one bad record fails the whole save, in every table', async () => {
  const [first, second] = [await rates('First'), await rates('Second')];
  const save = (rate: string) =>
    changes.save(context, {
      tables: [
        { tableId: second.id, changes: [{ action: 'insert', values: second.typed('C', rate) }] },
        { tableId: first.id, changes: [{ action: 'insert', values: first.typed('C', '1') }] },
      ],
    });
  expect(await refusal(save('1.234'))).toContain('Rate: "1.234" has more than 2 decimal places.');
  expect(await values('First', 'Code')).toEqual(['A', 'B']);
  const saved = await save('1.23');
  expect([(await recordsets('First'))[0].saveId, (await recordsets('Second'))[0].saveId]).toEqual([
    saved[0].recordsetId,
    saved[0].recordsetId,
  ]);
  const audited = await pool.query(`select object_name, summary from millrace.audit_entry order by id desc limit 2`);
  expect(audited.rows.map(Object.values)).toEqual([
    ['Second', 'Inserted 1 record'],
    ['First', 'Inserted 1 record'],
  ]);
});

test.each([true, false])('a stale save is refused, showing both values (audited: %s)', async (auditManualChanges) => {
  const name = `Stale ${auditManualChanges}`;
  const { save, seen, typed } = await rates(name, { auditManualChanges });
  const [a, b] = await seen();
  await update(name, { Code: 'A' }, { Rate: 11 });
  await remove(name, { Code: 'B' });
  const error = await save({ action: 'update', ...a, values: typed(undefined, '12') }).catch((thrown) => thrown);
  expect(error.details[0]).toContain('cli has changed this record meanwhile. Rate is now 11.00; yours is 12.');
  expect(await refusal(save({ action: 'delete', ...b }))).toContain('deleted');
  await save({ action: 'update', ...error.objections[0].current, values: typed(undefined, '12') });
  expect(await values(name, 'Rate')).toEqual(['12']);
});

test('a record that an import has replaced cannot be changed unawares', async () => {
  const { save, seen, typed } = await rates('Replaced');
  const [a] = await seen();
  await load('Replaced', 'Code,Rate\nA,15\n');
  expect(await refusal(save({ action: 'update', ...a, values: typed(undefined, '12') }))).toContain(
    'Rate is now 15.00',
  );
});

test.each([2, OWN_SEGMENT_RECORDS])(
  'a key stays unique among %i records, and can be swapped or reused',
  async (count) => {
    const name = `Keys ${count}`;
    const rows = Array.from({ length: count }, (_, at) => [`K${at}`, at]);
    const { save, seen, typed } = await rates(name, {}, csv('Code,Rate', rows));
    expect(await refusal(insert(name, { Code: 'K1' }))).toContain(
      `Code is the primary key of ${name}, and another record has "K1"`,
    );
    expect(await refusal(update(name, { Code: 'K0' }, { Code: 'K1' }))).toContain('"K1"');
    expect(await refusal(update(name, { Code: 'K0' }, { Code: '' }))).toContain('needs a value');
    const twice = { action: 'insert', values: typed('new') } as const;
    expect(await refusal(save(twice, twice))).toContain('Change 2: Code is the primary key');
    const [a, b] = await seen();
    await save({ action: 'update', ...a, values: typed('K1') }, { action: 'update', ...b, values: typed('K0') });
    await remove(name, { Code: 'K1' });
    await insert(name, { Code: 'K1', Rate: 7 });
    await insert(name, { Code: 'x'.repeat(9000) });
    expect(await total(name)).toBe(count + 1);
    expect((await read(name, ['Code', 'Rate']))[0]).toEqual(['K0', '1']);
  },
);

test.each([2, OWN_SEGMENT_RECORDS])('without auditing, %i records are changed in place', async (count) => {
  const name = `In place ${count}`;
  const rows = Array.from({ length: count }, (_, at) => [`K${at}`, at]);
  await rates(name, { auditManualChanges: false }, csv('Code,Rate', rows));
  await apply({ name, auditManualChanges: false, attributes: [CODE, RATE, { name: 'Later', type: 'string' }] });
  const before = (await select(context, await table(name), {})).pinned.fingerprint;
  await update(name, { Code: 'K0' }, { Rate: 5, Later: 'say "a\\b"' });
  expect((await select(context, await table(name), {})).pinned.fingerprint).not.toBe(before);
  await remove(name, { Code: 'K1' });
  expect((await lastEntry()).changes).toEqual([{ label: 'Code = "K1"', from: 'Code = "K1", Rate = 1.00', to: '' }]);
  expect(await recordsets(name)).toMatchObject([{ kind: 'import', records: count - 1 }]);
  await insert(name, { Code: 'K1' });
  const history = await read(name, ['Code', 'Rate', 'Later'], { history: true });
  expect([history[0], history.length]).toEqual([['K0', '5', 'say "a\\b"'], count]);
  expect([await total(name), await total(name, { range: 'all' })]).toEqual([count, count]);
});

test('the generator fills a missing key, and never gives one twice', async () => {
  const attributes = [{ name: 'Id', type: 'integer', primaryKey: true }, RATE];
  await apply({ name: 'Internal', attributes });
  await load('Internal', 'Id,Rate\n41,1\n');
  await insert('Internal', { Rate: 2 });
  await remove('Internal', { Id: 42 });
  await insert('Internal', { Rate: 3 });
  expect(await values('Internal', 'Id')).toEqual(['41', '43']);
  const tables = [{ name: 'Drawn', attributes, primaryKeyGenerator: 'sequence', primaryKeyGeneratorSequence: 'Ids' }];
  await engine.modelFiles.apply(
    context,
    JSON.stringify({ millrace: 1, sequences: [{ name: 'Ids', startValue: 700 }], tables }),
    'm.json',
  );
  await insert('Drawn', { Rate: 1 });
  await insert('Drawn', { Id: 5 });
  await insert('Drawn', { Rate: 1 });
  expect(await values('Drawn', 'Id')).toEqual(['700', '5', '701']);
  await load('Drawn', 'Rate\n8\n9\n');
  expect(await read('Drawn', ['Id', 'Rate'])).toEqual(
    expect.arrayContaining([
      ['702', '8'],
      ['703', '9'],
    ]),
  );
  expect(await refusal(load('Internal', 'Rate\n8\n'))).toContain('the column "Id" is missing');
  await apply({ name: 'Listed', attributes: [{ name: 'UID', type: 'integer' }, RATE] });
  await load('Listed', 'UID,Rate\n7,1\n');
  await insert('Listed', { Rate: 2 });
  expect(await values('Listed', 'UID')).toEqual(['7', '8']);
});

test('Defaults, expressions, Mandatory, Choices and Validation Expressions are held', async () => {
  await apply({
    name: 'Orders',
    attributes: [
      { name: 'Item', type: 'string', mandatory: true, choices: ['nut', 'bolt'] },
      { name: 'Qty', type: 'integer', default: '1', validationExpression: '_out.Qty < 100' },
      {
        name: 'Price',
        type: 'decimal',
        validationExpression: 'if(_out.Price < 0, error("no " + _out.Item + " pays us")) // why',
      },
      { name: 'Each', type: 'decimal', decimalPlaces: 2, expression: '_out.Price / _out.Qty' },
      { name: 'By', type: 'string', default: '_user.name' },
    ],
  });
  await insert('Orders', { Item: 'nut', Price: 10 });
  await update('Orders', { Item: 'nut' }, { Qty: 3, By: '' });
  await insert('Orders', { Item: 'bolt' });
  expect(await read('Orders', ['Qty', 'Each', 'By'])).toEqual([
    ['3', '3.33', null],
    ['1', null, 'cli'],
  ]);
  expect((await refusal(insert('Orders', { Item: 'cog', Qty: 100, Price: -1 }))).split('\n').slice(1)).toEqual([
    'Item: "cog" is not one of its Choices: "nut", "bolt".',
    'Qty: "100" fails its Validation Expression, "_out.Qty < 100".',
    'Price: "-1" is refused: no cog pays us.',
  ]);
  expect(await refusal(update('Orders', { Item: 'nut' }, { Item: '' }))).toContain('Item is mandatory');
  expect(await refusal(update('Orders', { Item: 'nut' }, { Qty: 0 }))).toContain(
    'UID 1: Each cannot be computed: division by zero',
  );
  expect(await refusal(update('Orders', { Item: 'nut' }, { Each: 1 }))).toContain('Each is computed');
  expect(await refusal(update('Orders', { Item: 'nut' }, { UID: 9 }))).toContain('UID is filled in');
  expect(
    await refusal(apply({ name: 'Bad', attributes: [{ ...RATE, default: '_out.Nope', choices: ['x'] }] })),
  ).toMatch(/Nope[^]*"x"/);
});

test('rules follow a rename, and hold on an import', async () => {
  const attributes = [
    { name: 'Net', type: 'integer', validationExpression: '_out.Net > 0' },
    { name: 'Tax', type: 'integer', default: '_out.Net / 10' },
    { name: 'Gross', type: 'integer', expression: '_out.Net + _out.Tax' },
  ];
  await apply({ name: 'Renamed', attributes });
  await engine.editAttribute('Renamed', 'Net', { name: 'Amount' });
  expect(await refusal(load('Renamed', 'Amount\n10\n-10\n'))).toContain('_out.Amount > 0');
  await load('Renamed', 'Amount\n10\n');
  await insert('Renamed', { Amount: 20 });
  expect(await values('Renamed', 'Gross')).toEqual(['11', '22']);
});

test('a computed table needs auditing, and recomputes only what uses nothing but _out', async () => {
  await rates('Source');
  const computed = {
    name: 'Doubled',
    pipes: [{ name: 'in', from: 'Source' }],
    attributes: [
      { ...CODE, expression: 'in.Code' },
      { ...RATE, expression: '$r = in.Rate' },
      { name: 'Half', type: 'decimal', local: true, expression: '_out.Rate * 0.5' },
      { name: 'Twice', type: 'integer', expression: '_out.Half * 4' },
      { name: 'Mixed', type: 'integer', expression: '_out.Rate + $r' },
      { name: 'State', type: 'string', expression: '"open"' },
    ],
  };
  await apply(computed);
  await engine.run('Doubled');
  expect(await refusal(update('Doubled', { Code: 'A' }, { Rate: 1 }))).toContain('Audit Manual Changes');
  await apply({ ...computed, auditManualChanges: true });
  await update('Doubled', { Code: 'A' }, { Rate: 1, State: 'done' });
  expect((await read('Doubled', ['Twice', 'Mixed', 'State']))[0]).toEqual(['2', '20', 'done']);
});

test.each([true, false])(
  'concurrent writers lose no update and duplicate no key (audited: %s)',
  async (auditManualChanges) => {
    const name = `Busy ${auditManualChanges}`;
    const { save, typed } = await rates(name, { auditManualChanges }, 'Code,Rate\nA,0\n');
    const increment = async (): Promise<unknown> => {
      const [record] = (await readRows(await engine.reading(name), undefined, 1)).rows;
      const next = typed(undefined, String(Number(record.values[1]) + 1));
      return save({ action: 'update', version: record.version, stamp: stampOf(record.values), values: next }).catch(
        (error) => (/meanwhile/.test(error.details) ? increment() : Promise.reject(error)),
      );
    };
    const writer = async () => {
      let won = 0;
      for (let round = 0; round < 4; round++) {
        await increment();
        won += await insert(name, { Code: `N${round}` }).then(
          () => 1,
          (error) => (/primary key/.test(error.details) ? 0 : NaN),
        );
      }
      return won;
    };
    const wins = await Promise.all([writer(), writer(), writer(), writer()]);
    expect(wins.reduce((sum, each) => sum + each)).toBe(4);
    expect(await read(name, ['Code', 'Rate'])).toEqual([
      ['A', '16'],
      ...[0, 1, 2, 3].map((round) => [`N${round}`, null]),
    ]);
  },
);

test('an import says how many changes it replaces, those made in place too', async () => {
  await rates('Warned', { auditManualChanges: false });
  await update('Warned', { Code: 'A' }, { Rate: 11 });
  await insert('Warned', { Code: 'Z', Rate: 1 });
  const log: string[] = [];
  await load('Warned', 'Code,Rate\nA,1\n', {}, { onLog: (_level, message) => log.push(message) });
  expect(log.join()).toContain('replace 2 manual changes');
});

test.each([
  ['integer', '7', '+007'],
  ['decimal', '0.00', '-0.00'],
  ['decimal', '0.5', '.5'],
  ['float', '100', '1e2'],
  ['date', '2026-03-01', '2026-3-1'],
  ['trueFalse', 'true', 'yes'],
])('a %s that is %s is not changed by %s', async (type, first, again) => {
  const name = `Spelt ${again}`;
  await apply({ name, attributes: [CODE, { name: 'X', type }] });
  await insert(name, { Code: 'A', X: first });
  expect(await update(name, { Code: 'A' }, { X: again })).toMatchObject({ updated: 0, recordsetId: null });
  expect(await read(name, ['UpdatedByID'])).toEqual([['0']]);
});

test('a typed table computes through a Local attribute', async () => {
  const gross = { name: 'Gross', type: 'decimal', local: true, expression: '_out.Rate * 1.2' };
  const share = { name: 'Share', type: 'decimal', decimalPlaces: 2, expression: '_out.Gross / 7' };
  await apply({ name: 'Shares', attributes: [CODE, RATE, gross, share] });
  await load('Shares', 'Code,Rate\nA,1\nB,1\n');
  await update('Shares', { Code: 'B' }, { Rate: 10 });
  expect(await values('Shares', 'Share')).toEqual(['0.17', '1.71']);
});
