import { expect, test } from 'vitest';
import { evaluate } from '../../src/engine/analysis/evaluate.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { testAnalysis } from './analysis-support.js';

const { pool, context, models, load, computed, apply, values } = await testAnalysis();
await pool.query(
  behindTheModel(`update millrace.system set time_zone = 'Europe/Berlin', revision = nextval('millrace.revision')`),
);

test.each([
  ['toString(toDate("2026-07-01T10:00:00Z"), "HH:mm X XX XXX Z")', '12:00 +02 +0200 +02:00 +0200'],
  ['"" + toDatetime("2026-01-01 23:30")', '20260101.233000'],
  ['toDate("2026-01-01T23:30:00Z") == toDate("2026-01-02")', true],
  ['dateDiff(toDatetime("2026-03-28 12:00"), toDatetime("2026-03-29 12:00"), _DAY)', '1'],
  ['dateDiff(toDatetime("2026-03-28 12:00"), toDatetime("2026-03-29 12:00"), _HOUR)', '23'],
  ['toString(dateAdd(toDatetime("2026-03-28 12:00"), _DAY, 1), "HH:mm")', '12:00'],
  ['toString(dateTrunc(toDate("2026-01-01T23:30:00Z"), _DAY), "d HH:mm")', '2 00:00'],
])('expressions follow the system’s time zone: %s', async (text, value) => {
  expect(await evaluate(context, await models.current(context), [text])).toEqual([{ value }]);
});

test.each([
  ['2026-01-02', ['1', '2']],
  ['2026-01-02 00:30', ['1']],
  ['2026-01-02T00:30:00Z', ['2']],
])('and so does a filter on %s', async (value, expected) => {
  await load(`Times ${value}`, 'N,At\n1,2026-01-01T23:30:00Z\n2,2026-01-02T00:30:00Z\n3,2026-01-02T23:30:00Z\n');
  const pipes = [{ name: 'in', from: `Times ${value}`, filter: { all: [{ attribute: 'At', is: 'equals', value }] } }];
  expect(await computed({ pipes }, { N: 'integer = in.N' })).toEqual(expected);
});

test('a Date that becomes a Datetime is the system’s midnight, and can become a Date again', async () => {
  const retype = (type: string) => apply({ name: 'Days', attributes: [{ name: 'Day', type }] });
  await load('Days', 'Day\n2026-07-01\n');
  await retype('datetime');
  const pipes = [{ name: 'in', from: 'Days' }];
  expect(await computed({ pipes }, { At: 'string = toString(in.Day, "d HH:mm")' })).toEqual(['1 00:00']);
  await retype('date');
  expect(await values('Days', 'Day')).toEqual(['2026-07-01']);
});
