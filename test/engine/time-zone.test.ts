import { expect, test } from 'vitest';
import { ChangesService } from '../../src/changes/changes.service.js';
import { evaluate } from '../../src/engine/analysis/evaluate.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { refusal } from '../support/engine.js';
import { testAnalysis } from './analysis-support.js';

const { pool, context, services, models, table, load, computed, apply, run, read, values, recordsets } =
  await testAnalysis();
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

test('and a quick filter on an Indexed Datetime', async () => {
  await apply({ name: 'Moments', attributes: [{ name: 'N' }, { name: 'At', type: 'datetime', indexed: true }] });
  await load(
    'Moments',
    'N,At\n1,2026-01-01T22:59:59Z\n2,2026-01-01T23:00:00Z\n3,2026-01-02T22:59:59Z\n4,2026-01-02T23:00:00Z\n5,\n',
  );
  const { id } = (await table('Moments')).attributes[1];
  const found = [];
  for (const text of ['', '<', '<=', '>', '>=', '!', '2026-01-01..'])
    found.push((await values('Moments', 'N', { quickFilters: { [id]: `${text}2026-01-02` } })).join(''));
  expect(found).toEqual(['23', '1', '123', '4', '234', '145', '123']);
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

test('Defaults, computed attributes and rules count the system’s days, by hand and on import', async () => {
  await apply({
    name: 'Calls',
    attributes: [
      { name: 'At', type: 'datetime', validationExpression: 'toString(_out.At, "HH") == "00"' },
      { name: 'Day', type: 'date', default: 'toDate(toString(_out.At, "yyyy-MM-dd"))' },
      { name: 'Clock', expression: 'toString(_out.At, "HH:mm")' },
    ],
  });
  await load('Calls', 'At\n2026-01-01T23:10:00Z\n');
  const [changes, { id }] = [services.get(ChangesService), await table('Calls')];
  await changes.change(context, id, { action: 'insert', set: [['At', '2026-07-01 00:20']] });
  expect(await read('Calls', ['At', 'Day', 'Clock'])).toEqual([
    ['2026-01-01 23:10:00+00', '2026-01-02', '00:10'],
    ['2026-06-30 22:20:00+00', '2026-07-01', '00:20'],
  ]);
  // The same moment again is no change.
  await changes.change(context, id, {
    action: 'update',
    where: [['Clock', '00:20']],
    set: [['At', '2026-07-01 00:20']],
  });
  expect(await recordsets('Calls')).toHaveLength(2);
});

test('a comma in any filter’s number is an error where it could be the decimal mark', async () => {
  const all = [{ attribute: 'N', is: 'lessThan', value: '1,234' }];
  const sums = { name: 'Sums', attributes: [{ name: 'N', type: 'decimal' }] };
  const small = { name: 'Small', pipes: [{ name: 'in', from: 'Sums', filter: { all } }] };
  const places = [
    [sums, { ...small, attributes: [{ name: 'N', type: 'decimal', expression: 'in.N' }] }],
    [{ ...sums, retention: { keepDays: 1, deleteFilter: { all } } }],
    [{ ...sums, filters: [{ name: 'Few', all }] }],
    [{ ...sums, actions: [{ name: 'Drop', steps: [{ do: 'deleteMatching', filter: { all } }] }] }],
  ];
  await apply(...places[0]);
  await pool.query(behindTheModel(`update millrace.system set locale = 'de', revision = nextval('millrace.revision')`));
  expect(await refusal(run('Small'))).toContain('Write "1,234" without a comma');
  for (const tables of places) expect(await refusal(apply(...tables))).toContain('Write "1,234" without a comma');
});
