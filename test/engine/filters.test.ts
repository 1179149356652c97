import { beforeAll, expect, test } from 'vitest';
import { refusal, testEngine } from '../support/engine.js';

const { apply, load, run, values } = await testEngine();

beforeAll(async () => {
  const types = { Id: 'integer', At: 'datetime', Amount: 'decimal', Ratio: 'float', Paid: 'trueFalse', Path: 'string' };
  await apply({ name: 'Events', attributes: Object.entries(types).map(([name, type]) => ({ name, type })) });
  await load(
    'Events',
    [
      'Id,At,Amount,Ratio,Paid,Path',
      '1,2026-03-01 00:00:00,1.50,0.1,true,C:\\in\\50%',
      "2,2026-03-01 10:00:00,9007199254740993,0.3,false,O'Neil",
      '3,2026-03-02 00:00:00,9007199254740992,,,500',
    ].join('\n'),
  );
});

const define = (condition) =>
  apply({
    name: 'Kept',
    pipes: [{ from: 'Events', filter: { all: [condition] } }],
    attributes: [{ name: 'Id', type: 'integer', expression: 'in.Id' }],
  });

test.each([
  ['At', 'equals', '2026-03-01', '1 2'],
  ['At', 'lessThanOrEqual', '2026-03-01', '1 2'],
  ['At', 'equals', '2026-03-01 00:00', '1'],
  ['At', 'greaterThan', '2026-03-01T00:00:00Z', '2 3'],
  ['At', 'between', ['2026-02-01 00:00:00', '2026-03-01 00:00:00'], '1'],
  ['At', 'equals', '2026-03-01T11:00:00+01:00', '2'],
  ['Id', 'greaterThan', '1.5', '2 3'],
  ['Id', 'in', ['2.0', '99999999999999999999'], '2'],
  ['Amount', 'equals', '1.5', '1'],
  ['Amount', 'equals', '9007199254740993', '2'],
  ['Ratio', 'equals', '0.1', '1'],
  ['Paid', 'notEquals', true, '2 3'],
  ['Path', 'contains', '0%', '1'],
  ['Path', 'like', 'C:\\in\\%', '1'],
  ['Path', 'equals', "O'Neil", '2'],
])('%s %s %j', async (attribute, is, value, kept) => {
  await define({ attribute, is, value });
  await run('Kept');
  expect((await values('Kept', 'Id')).join(' ')).toBe(kept);
});

test.each([
  [{ attribute: 'Id', is: 'equals', value: 'two' }, '"Id equals" cannot use "two", which is not a number.'],
  [{ attribute: 'At', is: 'equals', value: '2026-02-30' }, 'is not a day in the calendar'],
  [{ attribute: 'Id', is: 'contains', value: '1' }, 'needs text'],
  [{ attribute: 'Id', is: 'between', value: '1' }, 'needs two values'],
  [{ attribute: 'Id', is: 'isNull', value: '1' }, 'takes no value'],
  [{ attribute: 'Id', is: 'equals', expression: '"1"' }, 'cannot be compared'],
])('%j is refused', async (condition, message) => {
  expect(await refusal(define(condition))).toContain(message);
});
