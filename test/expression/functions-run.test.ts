import { expect, test } from 'vitest';
import { csv, refusal, testEngine } from '../support/engine.js';

const engine = await testEngine();
await engine.load('Raw', csv('Text', [['2026-03-31'], ['12.50'], ['soon']]));

const calculate = (name: string, from: string, attributes: Record<string, [string, string]>) => ({
  name,
  pipes: [{ name: 'in', from }],
  attributes: Object.entries(attributes).map(([name, [type, expression]]) => ({ name, type, expression })),
});

test("now is the run's start in each of its tables", async () => {
  await engine.apply(
    calculate('First', 'Raw', { At: ['datetime', 'now()'] }),
    calculate('Second', 'First', { Gap: ['integer', 'dateDiff(in.At, now())'], At: ['datetime', 'now()'] }),
  );
  await engine.run('Second');
  const { startedAt } = await engine.lastActivity('run');
  const records = await engine.read('Second', ['Gap', 'At']);
  expect(records.map(([gap, at]) => [gap, new Date(at!)])).toEqual(Array(3).fill(['0', startedAt]));
});

test('a run tries conversions without failing, and a strict one names the value', async () => {
  await engine.apply(
    calculate('Tried', 'Raw', { Day: ['date', 'tryToDate(in.Text)'], Amount: ['decimal', 'tryToNumber(in.Text)'] }),
    calculate('Strict', 'Raw', { Day: ['date', 'toDate(in.Text)'] }),
    calculate('Json', 'Raw', { Value: ['string', 'jsonValue(in.Text, "a")'] }),
  );
  await engine.run('Tried');
  expect(await engine.read('Tried', ['Day', 'Amount'])).toEqual([
    ['2026-03-31', null],
    [null, '12.50'],
    [null, null],
  ]);
  expect(await refusal(engine.run('Strict'))).toContain('"12.50" is not a real date');
  expect(await refusal(engine.run('Json'))).toMatch(/"2026-03.* is not valid JSON.*Text = "2026-03-31"/);
});
