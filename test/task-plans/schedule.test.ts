import { expect, test } from 'vitest';
import { scheduleKind } from '../../src/task-plan/schedule-kind.js';
import { inWords, nextTimes, scheduleProblem } from '../../src/task-plan/schedule.js';

/** As the scheduler does it: each time is worked out from a moment after the last. */
function firings(schedule: string, zone: string, from: string, count: number) {
  const times: string[] = [];
  for (let after = new Date(from); times.length < count;) {
    const [next] = nextTimes(schedule, zone, after, 1);
    times.push(next!.toISOString().slice(0, 16));
    after = new Date(next!.getTime() + 1500);
  }
  return times;
}

test.each([
  ['30 6 L * *', 'At 06:30, on the last day of the month.', ['2028-01-31T06:30', '2028-02-29T06:30']],
  ['0 9 15W * *', 'At 09:00, on the weekday nearest day 15.', ['2028-01-14T09:00', '2028-02-15T09:00']],
  ['0 9 1W 4 *', 'At 09:00, on the weekday nearest day 1, in April.', ['2028-04-03T09:00', '2029-04-02T09:00']],
  ['0 9 LW 4 *', 'At 09:00, on the last weekday of the month, in April.', ['2028-04-28T09:00', '2029-04-30T09:00']],
  ['0 9 * * fri#L', 'At 09:00, on the last Friday of the month.', ['2028-01-28T09:00', '2028-02-25T09:00']],
])('%s is "%s"', (schedule, words, times) => {
  expect([inWords(schedule), firings(schedule, 'UTC', '2028-01-01T00:00Z', 2)]).toEqual([words, times]);
});

test('a time that the clocks skip or repeat fires once that day', () => {
  const london = (schedule: string, from: string, count: number) => firings(schedule, 'Europe/London', from, count);
  expect(london('30 1 * * *', '2027-03-27T12:00Z', 2)).toEqual(['2027-03-28T01:00', '2027-03-29T00:30']);
  expect(london('30 1 * * *', '2027-10-30T12:00Z', 2)).toEqual(['2027-10-31T00:30', '2027-11-01T01:30']);
  expect(london('30 1,13 * * *', '2027-10-31T00:00Z', 2)).toEqual(['2027-10-31T00:30', '2027-10-31T13:30']);
  // A run that ended, or a worker that started, in the repeated hour.
  expect(london('30 1 * * *', '2027-10-31T01:10Z', 1)).toEqual(['2027-11-01T01:30']);
  expect(london('0 * * * *', '2027-10-30T23:30Z', 3)).toEqual([
    '2027-10-31T00:00',
    '2027-10-31T01:00',
    '2027-10-31T02:00',
  ]);
});

test.each(['America/Santiago', 'Australia/Lord_Howe', 'America/New_York'])(
  'in %s, every day has one firing',
  (zone) => {
    const day = new Intl.DateTimeFormat('sv-SE', { timeZone: zone });
    for (const schedule of ['0 0 * * *', '15 2 * * *']) {
      const days = firings(schedule, zone, '2027-03-01T12:00Z', 260).map((time) =>
        Date.parse(day.format(new Date(`${time}Z`))),
      );
      expect(new Set(days.slice(1).map((each, at) => each - days[at]!))).toEqual(new Set([86_400_000]));
    }
  },
);

test.each([
  ['61 * * * *', /"61" as its Minute, which takes 0 to 59/],
  ['0 2 * * FUNDAY', /Day of Week/],
  ['0 0 31 2 *', /never comes/],
  ['0 0 2 * * *', /five fields/],
  ['2027-01-01T00:00:00', /five fields/],
  ['0 2:30 * * *', /five fields/],
])('%s is refused', (schedule, reason) => {
  expect(scheduleProblem(schedule)).toMatch(reason);
});

test('boxes that are left blank never make a plan run more often than was meant', () => {
  const typed = (boxes: object) =>
    scheduleKind.fromForm(Object.fromEntries(Object.entries(boxes).map(([name, text]) => [`s.${name}`, text])), 's');
  expect(
    [{ hour: '2' }, { day: 'L' }, { minute: '*/15' }, { hour: '8, 17', dayOfWeek: 'MON - FRI' }, { hour: ' ' }].map(
      typed,
    ),
  ).toEqual(['0 2 * * *', '0 0 L * *', '*/15 * * * *', '0 8,17 * * MON-FRI', undefined]);
});
