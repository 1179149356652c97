import type { FieldKind } from '../property-tab/declaration.js';
import { posted } from '../property-tab/kinds/posted.js';
import { TEXT } from '../property-tab/kinds/simple.js';
import { inWords, SCHEDULE_FIELDS, scheduleProblem } from './schedule.js';

const MOST_LENGTH = 500;

/** One text in a model file, and five boxes on a tab. */
export const scheduleKind: FieldKind<string, string> = {
  widget: 'task-plan/schedule',
  takes: 'five cron fields, such as `"30 2 * * MON-FRI"`',
  schema: TEXT.transform((text) => text.trim().replace(/\s+/g, ' ')).superRefine((text, context) => {
    const message = text.length > MOST_LENGTH ? `is longer than ${MOST_LENGTH} characters.` : scheduleProblem(text);
    if (message) context.addIssue({ code: 'custom', message });
  }),
  resolve: (written) => written,
  write: (value) => value,
  fromForm(form, key): string | undefined {
    const typed = SCHEDULE_FIELDS.map(({ name }) =>
      posted(form, `${key}.${name}`)
        ?.trim()
        .replace(/\s*([-/#])\s*/g, '$1')
        .replace(/[\s,]+/g, ','),
    );
    if (typed.every((each) => each === undefined)) return undefined;
    // Someone who gives only a day means once on that day, not in each of its hours.
    const daily = typed[0] === undefined && typed[1] === undefined;
    return SCHEDULE_FIELDS.map(({ blank }, at) => typed[at] ?? (daily && at === 1 ? '0' : blank)).join(' ');
  },
  view: (written) => ({
    // A * that appeared in the next box would be in the way of whoever has just moved to it.
    boxes: SCHEDULE_FIELDS.map((field, at) => {
      const value = written?.split(' ')[at];
      return { ...field, ...(value === '*' && at > 0 ? { placeholder: value } : { value }) };
    }),
    words: written && written.length <= MOST_LENGTH && scheduleProblem(written) === null && inWords(written),
    written,
  }),
  summary: (written) => written,
};
