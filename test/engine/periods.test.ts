import { afterEach, describe, expect, test } from 'vitest';
import { missingPeriods, useTimeZone } from '../../src/engine/periods/calendar.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { refusal } from '../support/engine.js';
import { copy, number, runsEngine } from './runs-support.js';

const engine = await runsEngine();
const { apply, load, feed, run, numbers, statuses, recordsets, rollback, editAttribute, pool, db, table } = engine;

const day = (offset) => new Date(Date.now() + offset * 864e5).toISOString().slice(0, 10);
const DAILY = { period: 'daily', startDate: day(-3) };
const IN_PERIOD = {
  filter: {
    all: [
      { attribute: 'Day', is: 'greaterThanOrEqual', expression: '_fromDate' },
      { attribute: 'Day', is: 'lessThan', expression: '_toDate' },
    ],
  },
};

/** One record for each of the last three days. */
const loadDays = (name, ...values) =>
  load(`${name}In`, `Day,N\n${values.map((value, at) => `${day(at - 3)} 12:00,${value}`).join('\n')}\n`);

async function days(name, values = [1, 2, 3], more = {}) {
  await loadDays(name, ...values);
  await apply(copy(name, `${name}In`, IN_PERIOD, { ...DAILY, ...more }));
}

const all = (name) => numbers(name, 'all');
const dates = async (name) =>
  (await recordsets(name)).reverse().map(({ fromDate, toDate }) => [fromDate.toISOString(), toDate.toISOString()]);
const setZone = (zone) =>
  pool.query(behindTheModel(`update millrace.system set time_zone = $1, revision = nextval('millrace.revision')`), [
    zone,
  ]);
afterEach(() => setZone('UTC'));

describe('a Daily table', () => {
  test('catches up once, however many runs come together', async () => {
    await days('Days');
    await Promise.all([run('Days'), run('Days', { force: true })]);
    expect([await all('Days'), await numbers('Days')]).toEqual([[1, 2, 3], [3]]);
    expect(await dates('Days')).toEqual(
      [-3, -2, -1].map((at) => [at, at + 1].map((each) => `${day(each)}T00:00:00.000Z`)),
    );
  });

  test('rebuilds a day that failed or was rolled back, and says so', async () => {
    await days('Frail', [6, 0, 3], { attributes: [number('N', '6 / in.N')] });
    expect(await refusal(run('Frail'))).toContain(`for ${day(-2)}`);
    expect(await statuses('Frail')).toEqual(['incomplete', 'complete']);
    await loadDays('Frail', 6, 1, 3);
    expect(await run('Frail')).toContain(`Rebuilt Frail for ${day(-2)}, which was Incomplete.`);
    await rollback('Frail');
    expect(await run('Frail')).toContain(`Rebuilt Frail for ${day(-1)}, which had been rolled back.`);
    expect(await all('Frail')).toEqual([1, 2, 6]);
  });

  test('orders its days by date when an earlier one is built later', async () => {
    await days('Back', [1, 2, 3], { startDate: day(-1) });
    await run('Back');
    await days('Back');
    await run('Back');
    expect([await numbers('Back'), await all('Back')]).toEqual([[3], [1, 2, 3]]);
  });

  test('needs a Start Date, and not one that is far too early', async () => {
    expect(await refusal(days('Undated', [1], { startDate: undefined }))).toContain('needs a Start Date');
    await days('Ancient', [1], { startDate: '1026-01-01' });
    expect([await refusal(run('Ancient')), await statuses('Ancient')]).toEqual([
      expect.stringContaining('more than 3,700 periods'),
      [],
    ]);
    await days('Coming', [1], { startDate: day(5) });
    await run('Coming');
    expect(await statuses('Coming')).toEqual([]);
  });
});

describe('a periodic source', () => {
  const summing = (name, pipe) =>
    copy(name, 'Feed', pipe, { ...DAILY, type: 'aggregate', attributes: [number('N', 'sum(in.N)')] });

  test.each(
    [
      [{}, [1, 20, 300]],
      [{ readFutureData: true }, [300, 300, 300]],
      [{ dataToRead: 'all' }, [1, 21, 321]],
      [{ dataToRead: 'previous' }, [1, 20]],
      [{ dataToRead: 'allPrevious' }, [1, 21]],
      [{ dataToRead: 'custom', fromOffset: -1, toOffset: 0 }, [1, 21, 320]],
      [{ dataToRead: 'custom', fromOffset: 0, toOffset: 1 }, [1, 20, 300]],
      [{ dataToRead: 'custom', fromOffset: 1, toOffset: 1, readFutureData: true }, [20, 300]],
      [{ dataToRead: 'custom', toOffset: 0, maxRecordsets: 2 }, [1, 21, 320]],
    ].map((each, at) => [...each, at]),
  )('is read by %j as %j, at first and in a rebuild', async (pipe, expected, at) => {
    if (at === 0) await days('Feed', [1, 20, 300]);
    await apply(summing(`Sum${at}`, pipe));
    for (const from of [undefined, day(-3)]) {
      await run(`Sum${at}`, { from });
      expect(await all(`Sum${at}`)).toEqual(expected);
    }
  });

  test('gives a Same Run pipe each day once', async () => {
    await days('Made');
    await apply(copy('Met', 'Made', { dataToRead: 'sameRun' }, DAILY));
    await run('Met');
    expect(await all('Met')).toEqual([1, 2, 3]);
  });

  test('that lags holds its reader back, so no day is lost or repeated', async () => {
    await days('Slow', [1, 2, 3], { static: true });
    await apply(copy('Eager', 'Slow', {}, DAILY));
    await run('Slow');
    await rollback('Slow');
    expect((await run('Eager')).join()).toContain(`Eager stops before ${day(-1)}, which Slow has not built yet`);
    await run('Slow');
    await run('Eager');
    expect(await all('Eager')).toEqual([1, 2, 3]);
  });

  test('with an Incomplete recordset is an error, unless the pipe allows it', async () => {
    await days('Holed', [6, 0, 3], { attributes: [number('N', '6 / in.N')] });
    const reader = (pipe) => apply(copy('Wary', 'Holed', { dataToRead: 'all', ...pipe }));
    await reader({});
    expect(await refusal(run('Wary'))).toContain('division by zero');
    await reader({ static: true });
    expect(await refusal(run('Wary'))).toContain(`Holed has an Incomplete recordset for ${day(-2)}`);
    await reader({ static: true, allowIncompleteRecordsets: true });
    await run('Wary');
    expect(await numbers('Wary')).toEqual([1]);
    await reader({ allowIncompleteRecordsets: true });
    expect((await run('Wary')).join()).toContain('Its readers skip that period');
    expect(await numbers('Wary')).toEqual([1, 2]);
  });

  test('is counted once by a table that adds up, whatever is rebuilt', async () => {
    await days('Redone');
    await apply(copy('Ledger', 'Redone', {}, { defaultDataRange: 'all' }));
    await run('Ledger');
    await loadDays('Redone', 10, 20, 30);
    await run('Redone', { from: day(-2) });
    await run('Ledger');
    expect(await numbers('Ledger')).toEqual([1, 20, 30]);
  });
});

describe('Re-run From', () => {
  test('swaps in all its periods, each built on the one before, or none', async () => {
    const pipes = [
      { from: 'ChainIn', ...IN_PERIOD },
      { name: 'was', from: 'Chain', type: 'lookup', dataToRead: 'previous' },
    ];
    await days('Chain', [6, 3, 2], { pipes, attributes: [number('N', 'was.N + 6 / in.N')] });
    await run('Chain');
    await loadDays('Chain', 1, 1, 0);
    await refusal(run('Chain', { from: day(-2) }));
    expect([await all('Chain'), await engine.strays()]).toEqual([[1, 3, 6], []]);
    await loadDays('Chain', 1, 1, 1);
    expect(await run('Chain', { from: day(-2) })).toContain(`Rebuilt 2 periods of Chain, from ${day(-2)}.`);
    expect(await all('Chain')).toEqual([1, 7, 13]);
  });

  test('rewinds a self-updating table, whose readers see each day as it stood', async () => {
    const pipes = [
      { from: 'StockIn', ...IN_PERIOD },
      { name: 'old', from: 'Stock', type: 'lookup' },
    ];
    await days('Stock', [1, 2, 3], { pipes, supersedeOnPipe: 'old', attributes: [number('N', 'old.N + in.N')] });
    await apply(copy('Seen', 'Stock', {}, DAILY));
    await run('Seen');
    expect([await numbers('Stock'), await all('Seen')]).toEqual([[6], [1, 3, 6]]);
    await loadDays('Stock', 10, 20, 30);
    await run('Stock', { from: day(-2) });
    expect(await numbers('Stock')).toEqual([51]);
  });

  test('needs periods, and a date', async () => {
    await days('Dated');
    await apply(copy('Plain', 'Dated'));
    expect(await refusal(run('Plain', { from: day(-1) }))).toContain('Plain is Transactional');
    expect(await refusal(run('Dated', { from: '2026-02-30' }))).toContain('must be a date');
  });
});

test('Variable periods join end to end, from the Start Date', async () => {
  await days('Since', [1, 2, 3], { period: 'variable', startDate: day(-2) });
  await run('Since');
  await Promise.all([run('Since'), run('Since')]);
  const [first, second, third] = await dates('Since');
  expect([first[0], second[0], third[0]]).toEqual([`${day(-2)}T00:00:00.000Z`, first[1], second[1]]);
  expect(await all('Since')).toEqual([2, 3]);
});

describe("the system's time zone", () => {
  test.each([
    ['Europe/London', 'daily', '2026-03-28', '2026-03-31T10:00Z', '2026-03-28T00:00', [24, 23, 24]],
    ['America/New_York', 'daily', '2025-11-01', '2025-11-04T04:59Z', '2025-11-01T04:00', [24, 25]],
    ['America/Santiago', 'daily', '2025-09-06', '2025-09-09T10:00Z', '2025-09-06T04:00', [24, 23, 24]],
    ['Pacific/Apia', 'daily', '2011-12-29', '2012-01-01T00:00Z', '2011-12-29T10:00', [24, 24]],
    ['CET', 'monthly', '2026-02-14', '2026-04-30T21:59Z', '2026-01-31T23:00', [28 * 24, 31 * 24 - 1]],
  ])('%s gives %s periods from %s their true hours', async (zone, period, startDate, now, start, hours) => {
    await feed('Blank', 1);
    const dated = { ...(await table('Blank')), period, startDate };
    const periods = await db.transaction(async (zoned) => {
      await useTimeZone(zoned, zone);
      return missingPeriods(zoned, dated, new Date(now), 10);
    });
    expect(periods[0].fromDate.toISOString()).toContain(start);
    expect(periods.map(({ fromDate, toDate }) => (toDate.getTime() - fromDate.getTime()) / 36e5)).toEqual(hours);
  });

  test('is that of periods and expressions, and changing it repeats and loses nothing', async () => {
    await days('Moved');
    await run('Moved');
    await rollback('Moved', 2);
    await setZone('Asia/Kolkata');
    await editAttribute('Moved', 'N', { expression: 'toInteger(toString(_toDate, "HH")) + in.N' });
    await run('Moved');
    const [first, , , second, third] = await dates('Moved');
    expect([second, third[0]]).toEqual([[first[1], `${day(-2)}T18:30:00.000Z`], second[1]]);
    expect(await all('Moved')).toEqual([1, 2, 3]);
  });
});
