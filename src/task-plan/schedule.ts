import { Cron, type CronOptions } from 'croner';

/** With this rule `30 1,13 * * *` too fires once on a day when 01:30 comes twice, or not at all. */
const OPTIONS: CronOptions = { mode: '5-part', fixedTimeRule: 'no-wildcard' };

export const SCHEDULE_FIELDS = [
  { name: 'minute', label: 'Minute', takes: '0 to 59', blank: '0' },
  { name: 'hour', label: 'Hour', takes: '0 to 23', blank: '*' },
  { name: 'day', label: 'Day of Month', takes: '1 to 31, L, LW or one such as 15W', blank: '*' },
  { name: 'month', label: 'Month', takes: '1 to 12, or JAN to DEC', blank: '*' },
  { name: 'dayOfWeek', label: 'Day of Week', takes: 'MON to SUN, 0 to 7, or one such as FRI#L', blank: '*' },
] as const;

/** Finishes "Schedule ...". Null where it is right. */
export function scheduleProblem(schedule: string): string | null {
  // croner would take text with a colon for a single time.
  if (schedule.split(' ').length !== SCHEDULE_FIELDS.length || schedule.includes(':'))
    return 'must have five fields: minute, hour, day of month, month and day of week, such as "30 2 * * MON-FRI".';
  const checked = Cron.validate(schedule, OPTIONS);
  if (checked.valid)
    return nextTimes(schedule, 'UTC', new Date(), 1).length > 0 ? null : 'names a day that never comes.';
  const field = SCHEDULE_FIELDS.find(({ name }) => name === checked.field);
  if (!field) return 'can hold only numbers, names, *, lists (1,15), ranges (1-5), steps (*/10), L, W and #.';
  return `cannot have "${checked.value}" as its ${field.label}, which takes ${field.takes}; or *, a list (1,15), a range (1-5) or a step (*/10).`;
}

export function inWords(schedule: string): string {
  return new Cron(schedule, OPTIONS).describe() ?? schedule;
}

export function nextTimes(schedule: string, timezone: string, after: Date, count: number): Date[] {
  return new Cron(schedule, { ...OPTIONS, timezone }).nextRuns(count, after);
}
