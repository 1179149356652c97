import { expect, test } from 'vitest';
import { amendRecords } from '../../src/engine/recordsets/amend.js';
import { OWN_SEGMENT_RECORDS } from '../../src/engine/recordsets/complete.js';
import { sql } from '../../src/platform/sql.js';
import { csv, refusal, testEngine } from '../support/engine.js';
import { changing } from './support.js';

const engine = await testEngine();
const { apply, load, read, run, rollback } = engine;
const { insert, remove, update } = changing(engine);

const CODE = { name: 'Code', type: 'string', primaryKey: true };
const COMMENT = { name: 'Comment', type: 'string', kept: true };

async function checks(name: string, more: object = {}) {
  const feed = async (...codes: string[]) => {
    await load(
      `${name} feed`,
      csv(
        'Code,N',
        codes.map((code) => [code, 1]),
      ),
    );
  };
  await feed('A', 'B');
  const pipes = [{ name: 'in', from: `${name} feed` }];
  await apply({ name, pipes, attributes: [{ ...CODE, expression: 'in.Code' }, COMMENT], ...more });
  await run(name);
  const comments = async () => (await read(name, ['Code', 'Comment'])).filter(([, comment]) => comment !== null);
  const rerun = (...codes: string[]) =>
    feed(...codes)
      .then(() => run(name))
      .then(comments);
  return { feed, comments, rerun, comment: (Code: string, Comment: string) => update(name, { Code }, { Comment }) };
}

test('a comment outlives runs without its key, until it is emptied', async () => {
  const { rerun, comment } = await checks('Checks');
  await comment('B', 'queried');
  expect(await rerun('A')).toEqual([]);
  const many = Array.from({ length: OWN_SEGMENT_RECORDS }, (_, at) => `K${at}`);
  expect(await rerun(...many, 'B')).toEqual([['B', 'queried']]);
  await comment('B', '');
  expect(await rerun('B')).toEqual([]);
  expect(await engine.strays()).toEqual([]);
});

test('a comment outlives a forced run, and one that was rolled back is not carried', async () => {
  const { rerun, comment, comments } = await checks('Undone');
  await comment('A', 'first');
  await run('Undone', { force: true });
  expect(await comments()).toEqual([['A', 'first']]);
  await comment('A', 'second');
  await rollback('Undone');
  expect(await rerun('A', 'C')).toEqual([['A', 'first']]);
});

test('a comment outlives a rebuild, after which its old version cannot be amended', async () => {
  const { comment, comments } = await checks('Rebuilt', { defaultDataRange: 'all' });
  await comment('A', 'first');
  const [, parent] = await engine.recordsets('Rebuilt');
  await update('Rebuilt feed', { Code: 'B' }, { N: 2 });
  await run('Rebuilt');
  expect(await engine.statuses('Rebuilt')).toEqual(['complete', 'complete', 'rolledBack']);
  expect(await comments()).toEqual([['A', 'first']]);
  const [table, staged] = [await engine.table('Rebuilt'), sql`select 3::bigint as _version, ${parent.id} as _parent`];
  expect(await refusal(engine.db.transaction((db) => amendRecords(db, table, 0, staged)))).toContain(
    'replaced meanwhile',
  );
});

test('a comment that is made while a run is going is carried', async () => {
  const { feed, comment, comments } = await checks('During');
  await feed('B', 'C');
  const held = await engine.hold('During feed', 'access exclusive');
  const running = run('During');
  await held.reached();
  await comment('B', 'just in time');
  await held.release();
  await running;
  expect(await comments()).toEqual([['B', 'just in time']]);
});

test('a self-updating table carries comments', async () => {
  const pipes = [
    { name: 'in', from: 'Totals feed' },
    { name: 'old', from: 'Totals', type: 'lookup', index: { Code: 'in.Code' } },
  ];
  const { rerun, comment } = await checks('Totals', { pipes, supersedeOnPipe: 'old' });
  await comment('A', 'watch');
  expect(await rerun('A', 'C')).toEqual([['A', 'watch']]);
  expect((await read('Totals', ['Code', 'UID'])).sort()[0]).toEqual(['A', '1']);
});

test('imports carry what was typed before the attribute was Kept', async () => {
  await apply({ name: 'Imported', attributes: [CODE, { ...COMMENT, kept: false }] });
  await load('Imported', 'Code,Comment\nA,from a file\nB,\n');
  await update('Imported', { Code: 'B' }, { Comment: 'typed' });
  await apply({ name: 'Imported', attributes: [CODE, COMMENT] });
  await load('Imported', 'Code\nC\n');
  await load('Imported', 'Code\nA\nB\n');
  expect((await read('Imported', ['Comment'])).flat()).toEqual(['from a file', 'typed']);
});

test.each([true, false])(
  'what is changed while it is not Kept goes over older comments (audited: %s)',
  async (audited) => {
    const name = `Paused ${audited}`;
    const define = (kept: boolean) =>
      apply({ name, auditManualChanges: audited, attributes: [CODE, { ...COMMENT, kept }] });
    await define(true);
    await load(name, 'Code,Comment\nA,old\nB,old\nC,old\nD,old\n');
    await update(name, { Code: 'A' }, { Comment: 'older' });
    await define(false);
    await load(name, 'Code,Comment\nA,x\nB,x\nC,\n');
    await update(name, { Code: 'A' }, { Comment: 'new' });
    await update(name, { Code: 'B' }, { Comment: '' });
    await define(true);
    await load(name, 'Code\nA\nB\nC\nD\n');
    expect(await engine.values(name, 'Comment')).toEqual(['new', null, 'old', 'old']);
  },
);

test('a value that was changed under another type goes over the older one', async () => {
  const define = (type: string) => apply({ name: 'Retyped', attributes: [CODE, { ...COMMENT, type }] });
  await define('string');
  await insert('Retyped', { Code: 'A', Comment: 1 });
  await define('integer');
  await update('Retyped', { Code: 'A' }, { Comment: 2 });
  await define('string');
  await remove('Retyped', { Code: 'A' });
  await load('Retyped', 'Code\nA\n');
  expect(await engine.values('Retyped', 'Comment')).toEqual(['2']);
});

test("a record that is typed in gets its key's comment, unless it is given as empty", async () => {
  const { comment, comments, rerun } = await checks('Typed');
  for (const code of ['A', 'B']) await comment(code, 'known');
  await rerun('C');
  await insert('Typed', { Code: 'A' });
  await insert('Typed', { Code: 'B', Comment: '' });
  expect(await comments()).toEqual([['A', 'known']]);
  expect(await rerun('A', 'B')).toEqual([['A', 'known']]);
});

test("a file's value is carried after its record was deleted, or its change rolled back", async () => {
  await apply({ name: 'Filed', attributes: [CODE, COMMENT] });
  await load('Filed', 'Code,Comment\nA,filed\nB,filed\n');
  await remove('Filed', { Code: 'B' });
  for (const Comment of ['typed', 'filed']) await update('Filed', { Code: 'A' }, { Comment });
  await rollback('Filed', 2);
  await load('Filed', 'Code\nA\nB\n');
  expect(await engine.values('Filed', 'Comment')).toEqual(['filed', 'filed']);
});

test('a comment from before the attribute was Kept can still be rolled back', async () => {
  await apply({ name: 'Late', attributes: [CODE, { ...COMMENT, kept: false }] });
  await load('Late', 'Code,Comment\nA,filed\nB,filed\n');
  await update('Late', { Code: 'A' }, { Comment: 'typed' });
  await update('Late', { Code: 'B' }, { Code: 'C' });
  await apply({ name: 'Late', attributes: [CODE, COMMENT] });
  await load('Late', 'Code\nA\n');
  await rollback('Late', 3);
  await load('Late', 'Code\nA\nB\nC\n');
  expect(await engine.values('Late', 'Comment')).toEqual(['filed', 'filed', null]);
});

test('a rollback to a value that was typed while Kept was off carries that value, and no older one', async () => {
  const define = (kept: boolean) => apply({ name: 'Paused', attributes: [CODE, { ...COMMENT, kept }] });
  await define(true);
  await load('Paused', 'Code,Comment\nA,oldest\n');
  await define(false);
  for (const Comment of ['first', 'second']) await update('Paused', { Code: 'A' }, { Comment });
  await define(true);
  await load('Paused', 'Code\nA\n');
  expect(await engine.values('Paused', 'Comment')).toEqual(['second']);
  await rollback('Paused', 2);
  await load('Paused', 'Code\nA\n');
  expect(await engine.values('Paused', 'Comment')).toEqual(['first']);
});

test('a table with periods takes Kept values and nothing else', async () => {
  const startDate = new Date(Date.now() - 864e5).toISOString().slice(0, 10);
  const attributes = [{ ...CODE, expression: '"A"' }, COMMENT];
  await apply({ name: 'Daily', period: 'daily', startDate, inputMultiplier: '[1]', attributes });
  await run('Daily');
  await update('Daily', { Code: 'A' }, { Comment: 'seen' });
  expect(await read('Daily', ['Comment'], { history: true })).toEqual([[null], ['seen']]);
  expect(await refusal(update('Daily', { Code: 'A' }, { Code: 'B' }))).toContain('only Kept attributes');
  expect(await refusal(insert('Daily', { Comment: 'x' }))).toContain('only Kept attributes');
});
