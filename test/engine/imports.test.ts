import { expect, test } from 'vitest';
import { OWN_SEGMENT_RECORDS } from '../../src/engine/recordsets/complete.js';
import { refusal, testEngine } from '../support/engine.js';

const engine = await testEngine();
const { pool, context, imports, table, apply, importRequest, load, read, values, strays } = engine;

async function everything() {
  const tables = ['"table"', 'attribute', 'stored_table', 'recordset', 'segment', 'definition', 'audit_entry'];
  const counts = tables.map((name) => `(select count(*) from millrace.${name})`);
  return [(await pool.query(`select array[${counts}]`)).rows, await strays()];
}

test('a failed import leaves no table, recordset or storage', async () => {
  await apply({ name: 'Typed', attributes: [{ name: 'N', type: 'integer', primaryKey: true }] }, { name: 'Bare' });
  await load('Typed', 'N\n1\n');
  const before = await everything();
  const many = Array.from({ length: OWN_SEGMENT_RECORDS }, (_, at) => `${at}\n`).join('');
  for (const [name, content, message] of [
    ['New', 'A,B\n1,2\n1,2,3\n', 'line 3'],
    ['New', `A,B\n${many.replaceAll('\n', ',x\n')}"open,2\n`, 'line 20,?002'],
    ['New', '', 'data.csv'],
    ['Bare', 'Day\n03/04/2026\n', 'Day'],
    ['Typed', `N\n${many}many\n`, '"many" is not a number'],
    ['Typed', `N\n${many}7\n`, '2 records would have "7"'],
    ['Typed', 'M\n1\n', '"M"'],
    ['  ', 'N\n1\n', "The table's name"],
  ]) {
    expect(await refusal(load(name, content))).toMatch(new RegExp(message));
    expect(await everything()).toEqual(before);
  }
  expect(await values('Typed', 'N')).toEqual(['1']);
});

test('a late value that changes the type is kept unchanged, and the first attempt leaves nothing', async () => {
  await load('Late', `Code\n${'7\n'.repeat(30_000)}007\n`);
  const codes = await values('Late', 'Code');
  expect([codes.length, codes.at(-1), await strays()]).toEqual([30_001, '007', []]);
});

test('appending makes a table that adds up, and is refused by a Latest one', async () => {
  await load('Adds', 'N\n1\n', { append: true });
  await load('adds', 'N\n2\n');
  expect(await values('Adds', 'N')).toEqual(['1', '2']);
  await load('Replaces', 'N\n1\n');
  expect(await refusal(load('Replaces', 'N\n2\n', { append: true }))).toContain('Default Data Range');
});

test("a column named UID is the table's own if it was there from the start, and is otherwise ignored", async () => {
  await load('Own', 'uid,N\nx,1\n');
  await load('Generated', 'N\n1\n');
  await load('Generated', 'UID,N\n70,5\n');
  expect([await values('Own', 'uid'), await read('Generated', ['UID', 'N'])]).toEqual([['x'], [['2', '5']]]);
});

test('imports at once all arrive, even into a table that the first of them makes', async () => {
  await apply({ name: 'Blank', defaultDataRange: 'all' });
  for (const name of ['Fresh', 'Blank', 'Fresh']) {
    await Promise.all(['1', '2', '3'].map((n) => load(name, `N\n${n}\n`, { append: true, force: true })));
  }
  expect((await values('Blank', 'N')).sort().join('')).toBe('123');
  expect((await values('Fresh', 'N')).sort().join('')).toBe('112233');
});

test('of imports at once with one key, one arrives', async () => {
  await apply({ name: 'Raced', defaultDataRange: 'all', attributes: [{ name: 'K', primaryKey: true }] });
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => load('Raced', 'K\nsame\n')));
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
  expect(await values('Raced', 'K')).toEqual(['same']);
});

test('a rollback of no recordsets is refused', async () => {
  await load('Moved', 'N\n2\n');
  for (const count of [0, -1, 1.5, NaN]) expect(await refusal(engine.rollback('Moved', count))).toContain('1 or more');
  expect(await values('Moved', 'N')).toEqual(['2']);
});

test('a queued import never lands in another table that has taken the chosen name', async () => {
  await load('Chosen', 'N\n1\n');
  const forOld = await imports.queue(
    context,
    importRequest('Chosen', 'N\n2\n', { chosenId: (await table('Chosen')).id }),
  );
  const forNew = await imports.queue(context, importRequest('Wanted', 'N\n3\n', { chosenId: null }));
  await engine.edit('Chosen', (old) => ({ ...old, name: 'Wanted' }));
  for (const activity of [forOld, forNew]) {
    expect(await refusal(imports.perform(context, activity))).toMatch(/renamed or deleted meanwhile/);
  }
  expect(await values('Wanted', 'N')).toEqual(['1']);
});
