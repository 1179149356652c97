import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { removeUnreferencedFiles } from '../../src/import/tidy-files.js';
import { refusal } from '../support/engine.js';
import { testImports } from './support.js';

const engine = await testImports();
const { apply, load, read, values, rollback, editAttribute, keptFile, storedFiles, table } = engine;

test('the same content is added once, unless it is forced or was rolled back', async () => {
  await load('Once', 'N\n1\n', { append: true });
  const files = storedFiles();
  for (const same of ['N\n1\n', 'n\r\n"1"']) expect(await refusal(load('Once', same))).toContain('already been added');
  expect(storedFiles()).toEqual(files);
  await rollback('Once');
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => load('Once', 'N\n1\n')));
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
  await load('Once', 'N\n1\n', { force: true });
  expect(await values('Once', 'N')).toEqual(['1', '1']);
});

test("choices are kept for the table's next file, but not applied to its own export", async () => {
  const columns = [
    { header: 'Betrag', name: 'Sum' },
    { header: 'Junk', name: null },
  ];
  const options = { dateFormat: 'dd/MM/yyyy', decimal: ',', timeZone: 'Asia/Tokyo', columns } as const;
  const file = 'At;Betrag;Junk\n03/04/2026 09:00;1.234;x\n';
  await load('Monthly', file, { options });
  await editAttribute('Monthly', 'Sum', { name: 'Amount' });
  await load('Monthly', file.replace('03/', '05/'));
  expect(await read('Monthly', ['At', 'Amount'])).toEqual([['2026-04-05 00:00:00+00', '1234']]);
  const header = 'At,Amount,UpdateAction,UpdatedByName,UpdatedByID,UpdatedTime,UID';
  const exported = `${header}\n2026-04-05 00:00:00,7,UPDATE,Jo,1,2026-01-01 00:00:00,9\n`;
  for (const name of ['Monthly', 'Copy']) {
    await load(name, exported);
    expect(await read(name, ['At', 'UpdatedByName'])).toEqual([['2026-04-05 00:00:00+00', null]]);
  }
  expect(await refusal(load('Monthly', file, { forget: true }))).toContain('"Junk" is not an attribute');
});

test("a file's own column is loaded, although an audit attribute has its name", async () => {
  for (const day of ['01', '02']) await load('Feed', `UpdatedTime\n2026-01-${day} 10:00:00\n`);
  expect(await values('Feed', 'UpdatedTime')).toEqual(['2026-01-02 10:00:00+00']);
});

const RULED = [
  { name: 'K', mandatory: true },
  { name: 'N', type: 'integer', validationExpression: '_out.N > 0' },
  { name: 'State', default: '"open"', choices: ['open', 'paid'] },
];

test('rules are held, each failure in its place, and a column with a Default may be absent', async () => {
  await apply({ name: 'Ruled', attributes: RULED });
  const problems = await refusal(load('Ruled', 'K,N,State\na,1,\n,2,paid\nc,-3,lost\n'));
  expect(problems).toMatch(/data.csv, line 3, column "K": it is mandatory.*line 4, column "N": "-3".*"State": "lost"/s);
  await load('Ruled', 'K,N\na,1\n');
  expect(await values('Ruled', 'State')).toEqual(['open']);
});

test.each([[[]], [['K']]])('with the key %j, good rows are loaded and the rest kept to be put right', async (key) => {
  const name = `Partly ${key.length}`;
  await apply({ name, defaultDataRange: 'all', attributes: RULED });
  await load(name, 'K;N\nz;1\n');
  const content = 'K;N\na;1\nb;-2\n=c;x\nd\ne;5\n';
  const imported = await load(name, content, { skipBadRows: true, key });
  const rejected = await keptFile(imported, 'rejected');
  expect([imported.rejectedRows, await keptFile(imported, 'original')]).toEqual([3, content]);
  expect(rejected).toMatch(/^Import Problem;K;N\r\n"Line 3: N:.*;b;-2\r\n"Line 4.*;'=c;x\r\n"Line 5.*;d\r\n$/);
  await load(name, rejected.replace(';-2', ';2').replace(';x', ';3').replace(';d', ';d;4'));
  expect(await values(name, 'K')).toEqual(['z', 'a', 'e', 'b', '=c', 'd']);
  expect(await refusal(load(name, 'K;N\nf;0\n', { skipBadRows: true }))).toContain('no good row');
});

test('a computed table takes a file only when forced, and an In Memory one never', async () => {
  await load('Source', 'N\n1\n');
  const computed = {
    pipes: [{ name: 'in', from: 'Source' }],
    attributes: [{ name: 'N', type: 'integer', expression: 'in.N' }],
  };
  await apply({ name: 'Computed', ...computed }, { name: 'Memory', storageType: 'inMemory', ...computed });
  expect(await refusal(load('Computed', 'N\n2\n'))).toContain('is computed');
  expect(await refusal(load('Memory', 'N\n2\n', { force: true }))).toContain('In Memory');
  await load('Computed', 'N\n2\n', { force: true });
  expect(await values('Computed', 'N')).toEqual(['2']);
});

test('an original is removed once its recordset has no records left, and not before', async () => {
  const { recordsetId } = await load('Aged', 'N\n1\n');
  const staying = await load('Aged', 'N\n2\n');
  await engine.pool.query('update millrace.recordset set deleted_at = now() where id = $1', [recordsetId]);
  expect(await removeUnreferencedFiles(engine.db, engine.settings)).toBe(0);
  for (const path of storedFiles()) utimesSync(path, 0, 0);
  expect(await removeUnreferencedFiles(engine.db, engine.settings)).toBe(1);
  expect([await keptFile(staying, 'original'), staying.tableId]).toEqual(['N\n2\n', (await table('Aged')).id]);
});
