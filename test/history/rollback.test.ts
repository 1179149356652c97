import { describe, expect, test } from 'vitest';
import { previewRollback } from '../../src/engine/rollback/rollback.js';
import type { TableChanges } from '../../src/engine/changes/change.js';
import { csv, refusal } from '../support/engine.js';
import { balances, CODE, daily, daysAgo, RATE, RATES, testHistory, total } from './support.js';

const history = await testHistory();
const { apply, load, run, insert, update, remove, undo, preview, restore, lines, ids, recordsets } = history;
const { statuses, values, expectSound, pool, context } = history;

const marks = async (name: string) => (await recordsets(name)).map(({ outOfDate }) => outOfDate !== null).reverse();

describe('choosing', () => {
  test('each form takes its own recordsets', async () => {
    for (const n of [1, 2, 3, 4]) await load('Forms', `N\n${n}\n`, { append: true });
    const [, third, second] = await recordsets('Forms');
    const forms = [
      [{ last: 2 }, '1 2'],
      [{ toRun: second.activityId }, '1'],
      [{ recordset: second.id }, '1 3 4'],
      [{ revertTo: third.id }, '1 2 3'],
      [{ all: true }, ''],
      [{ after: daysAgo(2) }, ''],
    ];
    for (const [choice, left] of forms) {
      await undo('Forms', choice);
      expect(await lines('Forms', 'N')).toBe(left);
      await restore('Forms');
    }
    expect((await undo('Forms', { after: daysAgo(-1) })).removed).toEqual([]);
    expect(await lines('Forms', 'N')).toBe('1 2 3 4');
    expect(await refusal(restore('Forms'))).toContain('no rollback to restore');
    expect(await refusal(undo('Forms', { after: 'soon' }))).toContain('"soon"');
    expect(await refusal(undo('Forms', { toRun: 99_999 }))).toContain('run 99999');
    expect(await refusal(undo('Forms', { recordset: 99_999 }))).toContain('no recordset 99999');
  });

  test("a date is a day in the system's time zone", async () => {
    await load('Zoned', 'N\n1\n');
    await pool.query(`update millrace.recordset set from_date = '2026-03-31T20:00Z' where id = $1`, await ids('Zoned'));
    const [model, { id }] = [await history.model(), await history.table('Zoned')];
    const taken = async (timeZone: string) => {
      const zoned = { ...model, system: { ...model.system, timeZone } };
      return (await previewRollback(context, zoned, { tableId: id, after: '2026-03-31' })).removed.length;
    };
    expect([await taken('UTC'), await taken('Asia/Tokyo')]).toEqual([0, 1]);
  });

  test('a whole run goes from every table that it wrote, and comes back in all', async () => {
    await load('Whole', RATES);
    await apply(total('WholeA', 'Whole'), total('WholeB', 'WholeA', 'Sum'));
    await run('WholeB');
    const [{ activityId }] = await recordsets('WholeB');
    expect((await undo(null, { run: activityId })).tables).toHaveLength(2);
    expect([await lines('WholeA', 'Sum'), await lines('WholeB', 'Sum')]).toEqual(['', '']);
    await restore('WholeA');
    expect([await lines('WholeA', 'Sum'), await lines('WholeB', 'Sum')]).toEqual(['30', '30']);
  });

  test('it is refused if it is not what was previewed, or without the privilege', async () => {
    await load('Moving', 'N\n1\n');
    const { digest } = await preview('Moving', { last: 1 });
    await load('Moving', 'N\n2\n');
    expect(await refusal(undo('Moving', { last: 1 }, { previewed: digest }))).toContain('changed since the preview');
    const { actor } = context;
    Object.assign(context, { actor: { ...actor, privileges: ['view', 'edit'] } });
    const attempts = [() => undo('Moving', { last: 1 }), () => preview('Moving', { last: 1 }), () => restore('Moving')];
    try {
      for (const attempt of [...attempts, () => history.prune('Moving'), () => history.retention.system(context)])
        expect(await refusal(attempt)).toContain('Your role');
    } finally {
      Object.assign(context, { actor });
    }
    expect(await statuses('Moving')).toEqual(['complete', 'complete']);
  });
});

describe('manual changes', () => {
  test('they go with their parent, and the preview counts what comes back', async () => {
    await load('Parent', 'Code,Rate\nZ,1\n');
    await load('Parent', RATES);
    await update('Parent', { Code: 'A' }, { Rate: 11 });
    await remove('Parent', { Code: 'B' });
    const [first, second] = await ids('Parent');
    expect([...(await preview('Parent', { last: 2 })).reactivated.values()]).toEqual([2]);
    const { removed, tables } = await undo('Parent', { recordset: second });
    expect(removed.map(({ cause }) => cause)).toEqual(['parent', 'parent', 'chosen']);
    expect(tables).toMatchObject([{ recordsBefore: 1, recordsAfter: 1, shownAgain: first }]);
    await restore('Parent');
    expect(await lines('Parent', 'Code,Rate')).toBe('A:11');
  });

  test('one that a later one superseded is refused, naming that', async () => {
    await load('Twice', RATES);
    for (const Rate of [11, 12]) await update('Twice', { Code: 'A' }, { Rate });
    const [, earlier, later] = await ids('Twice');
    expect(await refusal(undo('Twice', { recordset: earlier }))).toContain(
      `Recordset ${later} of Twice has superseded`,
    );
  });

  test('a key that would come back twice is named, also on the way back from a restore', async () => {
    await apply({ name: 'Keyed', defaultDataRange: 'all', attributes: [{ ...CODE, primaryKey: true }, RATE] });
    await load('Keyed', RATES);
    await remove('Keyed', { Code: 'A' });
    await insert('Keyed', { Code: 'A', Rate: 5 });
    const [, deletion] = await ids('Keyed');
    expect(await refusal(undo('Keyed', { recordset: deletion }))).toMatch(/Code is the primary key.*"A"/);
    await update('Keyed', { Code: 'A' }, { Code: 'C' });
    await undo('Keyed', { recordset: deletion });
    expect(await refusal(undo('Keyed', { last: 1 }))).toMatch(/Code is the primary key.*"A"/);
  });

  test('a save over two tables goes as one', async () => {
    const tables: TableChanges[] = [];
    for (const name of ['Left', 'Right']) {
      await load(name, RATES);
      const { id, attributes } = await history.table(name);
      tables.push({
        tableId: id,
        changes: [{ action: 'update', version: 1, values: new Map([[attributes[1].id, '11']]) }],
      });
    }
    const both = async () => [await lines('Left', 'Rate'), await lines('Right', 'Rate')];
    await history.changes.save(history.context, { tables });
    const audited = await pool.query(
      `select from millrace.audit_entry where kind = 'change' and object_name = 'Right'`,
    );
    expect(audited.rowCount).toBe(1);
    await undo('Right', { last: 1 });
    expect(await both()).toEqual(['10 20', '10 20']);
    await restore('Left');
    expect(await both()).toEqual(['11 20', '11 20']);
    await update('Left', { Code: 'A' }, { Rate: 12 });
    expect(await refusal(undo('Right', { last: 1 }))).toMatch(/of Left has superseded/);
    expect(await both()).toEqual(['12 20', '11 20']);
  });

  test('a key that comes back is looked for in a large recordset, whatever its spelling', async () => {
    const attributes = [
      { ...CODE, primaryKey: true },
      { name: 'Rate', type: 'decimal', primaryKey: true },
    ];
    await apply({ name: 'Sought', defaultDataRange: 'all', attributes });
    await load('Sought', 'Code,Rate\nc7,7.0\nc8,9\n');
    await remove('Sought', { Code: 'c7' });
    await remove('Sought', { Code: 'c8' });
    await load(
      'Sought',
      csv(
        'Code,Rate',
        Array.from({ length: 20_000 }, (_, n) => [`c${n}`, n]),
      ),
    );
    const [, clashing, harmless] = await ids('Sought');
    expect(await refusal(undo('Sought', { recordset: clashing }))).toMatch(/primary key.*"c7"/);
    await insert('Sought', { Code: 'indexed', Rate: 1 });
    expect(await refusal(undo('Sought', { recordset: clashing }))).toMatch(/primary key.*"c7"/);
    await undo('Sought', { recordset: harmless });
    await expectSound('Sought');
  });

  test('an insert made in place goes only with everything', async () => {
    await apply({ name: 'Plain', defaultDataRange: 'all', auditManualChanges: false, attributes: [CODE, RATE] });
    await insert('Plain', { Code: 'A', Rate: 1 });
    expect(await refusal(undo('Plain', { last: 1 }))).toContain('Audit Manual Changes off');
    await undo('Plain', { all: true });
    await expectSound('Plain');
  });

  test('a restore does not hide a later correction', async () => {
    await load('Hiding', RATES);
    await load('Hiding', 'Code,Rate\nZ,1\n');
    await undo('Hiding', { last: 1 });
    await update('Hiding', { Code: 'A' }, { Rate: 11 });
    expect(await refusal(restore('Hiding'))).toContain('would hide');
  });

  test('a restore does not add a file that has been loaded again', async () => {
    await load('Again', RATES, { append: true });
    await undo('Again', { last: 1 });
    await load('Again', RATES);
    expect(await refusal(restore('Again'))).toContain('count twice');
  });

  test('a run that carried a Kept value counts as built from it', async () => {
    await load('Checked', RATES);
    const attributes = [
      { ...CODE, primaryKey: true, expression: 'in.Code' },
      { name: 'Comment', type: 'string', kept: true },
    ];
    await apply({ name: 'Checks', pipes: [{ from: 'Checked' }], attributes });
    await run('Checks');
    await update('Checks', { Code: 'A' }, { Comment: 'odd' });
    await run('Checks');
    await undo('Checks', { recordset: (await ids('Checks'))[1] });
    expect(await marks('Checks')).toEqual([false, false, true]);
  });
});

describe('downstream', () => {
  test('what stays is out of date until every rollback that made it so is restored', async () => {
    await load('Up', RATES);
    await apply(total('Mid', 'Up'), total('Down', 'Mid', 'Sum'));
    await run('Down');
    await update('Up', { Code: 'A' }, { Rate: 11 });
    await run('Down');
    await undo('Up', { last: 1 });
    expect([await marks('Mid'), await marks('Down')].flat()).toEqual([false, true, false, true]);
    await undo('Up', { last: 1 });
    expect(await marks('Down')).toEqual([true, true]);
    await restore('Up');
    expect(await marks('Down')).toEqual([false, true]);
    await restore('Up');
    expect(await marks('Down')).toEqual([false, false]);
    await undo('Up', { last: 1 }, { downstream: true });
    expect(await lines('Down', 'Sum', { range: 'all' })).toBe('30');
    await restore('Down');
    expect([await lines('Up', 'Rate'), await lines('Down', 'Sum')]).toEqual(['11 20', '31']);
  });

  test('a self-updating table steps back only from its end', async () => {
    await load('Batch', RATES, { append: true });
    await apply(balances('Balances', 'Batch'));
    await run('Balances');
    await load('Batch', 'Code,Rate\nA,1\n');
    await run('Balances');
    await undo('Balances', { last: 1 });
    expect(await lines('Balances', 'Code,Rate')).toBe('A:10 B:20');
    await run('Balances');
    expect(await refusal(restore('Balances'))).toContain('read the same input again');
    const earliest = (await recordsets('Balances')).at(-1)!;
    expect(await refusal(undo(null, { run: earliest.activityId }))).toContain('superseded');
    await undo('Batch', { recordset: (await ids('Batch'))[0] }, { downstream: true });
    expect(await lines('Balances', 'Code,Rate')).toBe('');
    await expectSound('Balances');
  });

  test('a rebuilt recordset gives way to the old one, unless both go', async () => {
    await load('Takings', RATES, { append: true });
    await apply(total('Ledger', 'Takings', 'Rate', { defaultDataRange: 'all' }));
    await run('Ledger');
    for (const Rate of [11, 12]) {
      await update('Takings', { Code: 'A' }, { Rate });
      await run('Ledger');
    }
    expect(await refusal(undo('Ledger', { recordset: (await ids('Ledger'))[0] }))).toContain('rebuilt');
    for (const [choice, left] of [
      [{ last: 1 }, '31'],
      [{ last: 2 }, '30'],
      [{ all: true }, ''],
    ]) {
      await undo('Ledger', choice);
      expect(await lines('Ledger', 'Sum')).toBe(left);
      await restore('Ledger');
      expect(await lines('Ledger', 'Sum')).toBe('32');
      await expectSound('Ledger');
    }
    await history.age('Ledger', 100);
    await history.retention.system(context);
    await undo('Takings', { last: 1 }, { downstream: true });
    expect(await lines('Ledger', 'Sum')).toBe('31');
  });

  test('a period that has been built again is not restored beside it', async () => {
    await apply(daily('Days', 3));
    await run('Days');
    await undo('Days', { after: daysAgo(3) });
    expect(await values('Days', 'Day', { range: 'all' })).toEqual([daysAgo(3)]);
    await run('Days');
    expect(await refusal(restore('Days'))).toContain('same period');
  });
});

test('rollbacks and restores are audited, and recorded apart from the logs', async () => {
  await load('Noted', RATES);
  await undo('Noted', { all: true });
  await restore('Noted');
  const audited = await pool.query(
    `select summary from millrace.audit_entry where kind = 'rollback' and object_name = 'Noted' order by id`,
  );
  expect(audited.rows.map(({ summary }) => summary.split(' of ')[0])).toEqual([
    'Rolled back 1 recordset',
    'Restored 1 recordset',
  ]);
  const recorded = await pool.query(
    `select time < restored_at as ordered from millrace.rollback join millrace.rollback_entry on rollback_id = id where recordset_id = $1`,
    await ids('Noted'),
  );
  expect(recorded.rows).toEqual([{ ordered: true }]);
});

test('rollbacks over the same tables at once neither deadlock nor take a recordset twice', async () => {
  await load('Racing', RATES);
  await apply(total('RacingTotal', 'Racing'));
  await run('RacingTotal');
  const [{ activityId }] = await recordsets('RacingTotal');
  const outcomes = await Promise.allSettled([
    undo('Racing', { last: 1 }, { downstream: true }),
    undo(null, { run: activityId }),
    undo('Racing', { last: 1 }, { downstream: true }),
  ]);
  expect(outcomes.flatMap((each) => (each.status === 'fulfilled' ? each.value.removed : []))).toHaveLength(2);
  await expectSound('RacingTotal');
});
