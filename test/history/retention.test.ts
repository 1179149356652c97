import { describe, expect, test } from 'vitest';
import { streamRows } from '../../src/engine/reading/stream.js';
import { OWN_SEGMENT_RECORDS } from '../../src/engine/recordsets/complete.js';
import { holdShapes } from '../../src/engine/storage/table-locks.js';
import { refusal } from '../support/engine.js';
import { balances, CODE, daily, RATE, RATES, testHistory, total } from './support.js';

const history = await testHistory();
const { apply, load, run, insert, update, remove, undo, restore, prune, previewPrune, lines, ids } = history;
const { values, expectSound, retention, pool, context, db, table, strays } = history;

const ALL = { range: 'all' } as const;
const HISTORY = { range: 'all', history: true } as const;
const rates = (name: string, settings: object, more = {}) =>
  apply({ name, retention: settings, attributes: [CODE, RATE], ...more });
const large = `Code,Rate\n${Array.from({ length: OWN_SEGMENT_RECORDS }, (_, n) => `c${n},${n}`).join('\n')}\n`;
const segments = async (name: string) =>
  (await pool.query('select from millrace.segment where table_id = $1', [(await table(name)).id])).rowCount;

describe('old recordsets', () => {
  test.each([
    ['Forever', { retainAll: true }, 5],
    ['ByDays', { keepDays: 2 }, 3],
    ['ByCount', { keepRecordsets: 2 }, 2],
    ['ByBoth', { keepDays: 2, keepRecordsets: 4 }, 4],
  ])('%s keeps its periods, and builds no deleted one again', async (name, settings, left) => {
    await apply(daily(name, 5, { retention: settings }));
    await run(name);
    expect((await previewPrune(name)).active).toBe(5 - left);
    await prune(name);
    await run(name);
    expect([(await values(name, 'Day', ALL)).length, (await ids(name)).length]).toEqual([left, left]);
    await expectSound(name);
  });

  test('a parent goes with its changes, loose inserts stay, and no rollback reaches it', async () => {
    await rates('Family', { keepRecordsets: 1 });
    await insert('Family', { Code: 'L', Rate: 0 });
    await load('Family', RATES);
    await update('Family', { Code: 'A' }, { Rate: 11 });
    await load('Family', 'Code,Rate\nC,30\n');
    await insert('Family', { Code: 'D', Rate: 40 });
    expect(await prune('Family')).toMatchObject({ active: 2, superseded: 1 });
    expect([await lines('Family', 'Code', HISTORY), (await ids('Family')).length]).toEqual(['L C D', 3]);
    expect(await refusal(undo('Family', { last: 2 }))).toContain('retention');
    await undo('Family', { all: true });
    await expectSound('Family');
    await restore('Family');
    expect(await lines('Family', 'Code')).toBe('L C D');
  });

  test('Unread delivers nothing again, whichever end is pruned', async () => {
    await rates('Feed', { keepRecordsets: 1 }, { defaultDataRange: 'all' });
    await apply(total('Fed', 'Feed', 'Rate', { defaultDataRange: 'all', retention: { keepRecordsets: 2 } }));
    for (const n of [1, 2, 3]) await load('Feed', `Code,Rate\nA,${n}\n`);
    await run('Fed');
    await retention.tableDataDelete(context, [(await table('Feed')).id, (await table('Fed')).id]);
    await run('Fed');
    expect([await lines('Feed', 'Rate'), await lines('Fed', 'Sum')]).toEqual(['3', '2 3']);
  });

  test('what an Unread reader has not been given stays until it has, and so does a correction', async () => {
    await rates('Days', { keepRecordsets: 1 }, { defaultDataRange: 'all' });
    await apply(total('Slow', 'Days', 'Rate', { defaultDataRange: 'all' }));
    for (const n of [1, 2]) await load('Days', `Code,Rate\nA,${n}\n`);
    await run('Slow');
    await update('Days', { Rate: 2 }, { Rate: 20 });
    for (const n of [3, 4]) await load('Days', `Code,Rate\nA,${n}\n`);
    const spared = ['Slow has yet to read 2 old recordsets of Days, which stay until it has.'];
    expect(await previewPrune('Days')).toMatchObject({ active: 1, spared });
    await prune('Days');
    await run('Slow');
    expect(await prune('Days')).toMatchObject({ active: 2, spared: [] });
    expect([await lines('Days', 'Rate'), (await values('Slow', 'Sum')).map(Number).sort((a, b) => a - b)]).toEqual([
      '4',
      [1, 3, 4, 20],
    ]);
    expect((await history.preview('Slow', { last: 1 })).warnings).toEqual([]);
    expect((await history.preview('Slow', { all: true })).warnings).toEqual([
      expect.stringContaining('No run can build 3 recordsets of Slow'),
    ]);
  });

  test('the latest stays, even if it is a copy with an old To Date', async () => {
    await rates('Copied', { keepDays: 3 });
    for (const content of [RATES, 'Code,Rate\nC,30\n']) await load('Copied', content);
    await pool.query(`update millrace.recordset set to_date = now() - interval '9 days' where id = $1`, [
      (await ids('Copied'))[1],
    ]);
    await prune('Copied');
    expect(await lines('Copied', 'Code')).toBe('C');
  });

  test('a self-updating or key-updated table loses only superseded records', async () => {
    await load('Moves', RATES, { append: true });
    await load('Moves', 'Code,Rate\nA,1\n');
    await apply(balances('Held', 'Moves', { retention: { keepRecordsets: 1 } }));
    await run('Held');
    await rates('ByKey', { keepRecordsets: 1 });
    await load('ByKey', RATES);
    await load('ByKey', 'Code,Rate\nA,11\n', { key: ['Code'] });
    for (const name of ['Held', 'ByKey']) {
      await prune(name);
      expect(await lines(name, 'Code,Rate', HISTORY)).toBe('B:20 A:11');
      expect(await refusal(undo(name, { last: 1 }))).toContain('retention');
      await expectSound(name);
    }
  });

  test('a large recordset is dropped whole, and a download that has it still ends whole', async () => {
    await rates('Large', { keepRecordsets: 1 });
    for (const content of [large, RATES]) await load('Large', content);
    let read = 0;
    await streamRows(await history.reading('Large', ALL), async (batches) => {
      await prune('Large');
      for await (const rows of batches) read += rows.length;
    });
    expect([read, await segments('Large'), (await strays()).length]).toEqual([OWN_SEGMENT_RECORDS + 2, 1, 1]);
    await history.jobs.tidy();
    expect(await strays()).toEqual([]);
    await expectSound('Large');
  });

  test('a table that a run has pinned is skipped, and a changed preview is refused', async () => {
    await rates('Busy', { keepRecordsets: 1 });
    for (const content of [RATES, RATES]) await load('Busy', content);
    const { id } = await table('Busy');
    await db.transaction(async (running) => {
      await holdShapes(running, [id]);
      expect((await retention.tableDataDelete(context, [id])).skipped).toEqual([expect.stringContaining('in use')]);
    });
    const { digest } = await previewPrune('Busy');
    await load('Busy', RATES);
    expect(await refusal(prune('Busy', digest))).toContain('changed since the preview');
    expect(await ids('Busy')).toHaveLength(3);
  });
});

describe('the delete filter', () => {
  test('only what matches goes, from a large recordset too, and what it superseded stays superseded', async () => {
    const deleteFilter = { all: [{ attribute: 'Rate', is: 'greaterThan', expression: '1 + 1' }] };
    await rates('Filtered', { keepRecordsets: 1, deleteFilter });
    await load('Filtered', large);
    await update('Filtered', { Code: 'c0' }, { Rate: 99 });
    await load('Filtered', RATES);
    await prune('Filtered');
    expect(await lines('Filtered', 'Code', ALL)).toBe('c1 c2 A B');
    expect(await refusal(undo('Filtered', { last: 1 }))).toContain('retention');
    await expectSound('Filtered');
  });

  test('it takes a list', async () => {
    const deleteFilter = { all: [{ attribute: 'Code', is: 'in', expression: '["A", "Z"]' }] };
    await rates('Listed', { keepRecordsets: 1, deleteFilter });
    for (const content of [RATES, RATES]) await load('Listed', content);
    await prune('Listed');
    expect(await lines('Listed', 'Code', ALL)).toBe('B A B');
  });

  test('one with an error deletes nothing', async () => {
    const deleteFilter = { all: [{ attribute: 'Rate', is: 'equals', expression: '"text"' }] };
    expect(await refusal(rates('Unsound', { keepRecordsets: 1, deleteFilter }))).toContain('cannot be compared');
    const failing = { all: [{ attribute: 'Rate', is: 'equals', expression: '1 / 0' }] };
    await rates('Failing', { keepRecordsets: 1, deleteFilter: failing });
    for (const content of [RATES, RATES]) await load('Failing', content);
    expect(await refusal(prune('Failing'))).toContain('delete filter of Failing failed');
  });
});

describe('superseded records', () => {
  test('they go by age and by count only where both say so', async () => {
    await rates('Aged', { keepSupersededDays: 5, keepSupersededRecordsets: 3 });
    await load('Aged', RATES);
    for (const Rate of [11, 12, 13]) await update('Aged', { Code: 'A' }, { Rate });
    expect((await prune('Aged')).losses).toEqual([]);
    await pool.query(`update millrace.recordset set completed_at = now() - interval '6 days' where id = any ($1)`, [
      await ids('Aged'),
    ]);
    await prune('Aged');
    expect(await lines('Aged', 'Rate', HISTORY)).toBe('20 11 12 13');
    await undo('Aged', { last: 2 });
    expect(await refusal(undo('Aged', { last: 1 }))).toContain('retention');
    await undo('Aged', { last: 2 });
    await expectSound('Aged');
  });

  test('a rollback whose records have since been deleted is not restored', async () => {
    await rates('Lost', { keepSupersededRecordsets: 0 });
    await load('Lost', RATES);
    await update('Lost', { Code: 'A' }, { Rate: 11 });
    await undo('Lost', { last: 1 });
    await remove('Lost', { Code: 'A' });
    await prune('Lost');
    expect(await lines('Lost', 'Code', HISTORY)).toBe('B');
    expect(await refusal(restore('Lost'))).toContain('retention');
  });
});

test('the system task purges what was rolled back long ago, and old logs, but no audit entry', async () => {
  await load('Purged', large);
  await update('Purged', { Code: 'c1' }, { Rate: 5 });
  await undo('Purged', { all: true });
  await retention.system(context);
  expect(await segments('Purged')).toBe(2);
  await history.age('Purged', 15);
  await pool.query(`update millrace.activity set finished_at = now() - interval '91 days' where title <> 'Purged'`);
  const count = async (from: string) =>
    Number((await pool.query(`select count(*) from millrace.${from}`)).rows[0].count);
  const audited = await count('audit_entry');
  await retention.system(context);
  expect([await segments('Purged'), await ids('Purged'), await strays()]).toEqual([1, [], []]);
  expect([await count('activity'), await count('audit_entry')]).toEqual([2, audited + 1]);
  expect(await refusal(restore('Purged'))).toContain('purged');
  await expectSound('Purged');
});
