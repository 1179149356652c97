import type { Spelling } from './conversion.js';
import { type DateParts, MONTH_NAME, ZONE } from './date-pattern.js';

const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?`;
const TIME = String.raw`(?:(?:T|,? {1,2})(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,12}))?)?(?:\s?(?<half>[AP])\.?M\.?)?(?: ?(?<zone>${ZONE}))?)?`;
const YEAR = String.raw`(?<year>\d{4}|\d\d)`;
const DAY = String.raw`(?<day>\d\d?)`;
const MONTH = String.raw`(?<month>\d\d?)`;
const ORDINAL = '(?:st|nd|rd|th)?';

const spelt = (date: string): RegExp => new RegExp(`^${WEEKDAY}${date}${TIME}$`, 'iu');

const ORDERED = {
  dayFirst: spelt(String.raw`${DAY}(?<mark>[-/.]|\. )${MONTH}\k<mark>${YEAR}`),
  monthFirst: spelt(String.raw`${MONTH}(?<mark>[-/.]|\. )${DAY}\k<mark>${YEAR}`),
};
const SELF_EVIDENT = [
  spelt(String.raw`(?<year>\d{4})(?<mark>[-/.])(?<month>\d\d?|${MONTH_NAME})\k<mark>${DAY}`),
  spelt(String.raw`${DAY}${ORDINAL}(?:[-/. ]|\. )?(?<month>${MONTH_NAME})\.?,?[-/ ]?${YEAR}`),
  spelt(String.raw`(?<month>${MONTH_NAME})\.?[-/ ]${DAY}${ORDINAL}(?:[-/, ]|, )${YEAR}`),
];
const COMPACT = spelt(String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`);
const VERSION_NUMBER = /^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$/;

/** Finds the parts of a date in any of the usual spellings. Whether they make a real date is left to the caller. */
export function datePartsReader({
  datePattern,
  dateOrder,
  cautious,
}: Spelling): (text: string) => DateParts | undefined {
  const usual = [dateOrder && ORDERED[dateOrder], ...SELF_EVIDENT, !cautious && COMPACT].filter((form) => !!form);
  return (text) => {
    const chosen = datePattern?.expression.exec(text);
    if (chosen) return chosen.groups;
    if (cautious && VERSION_NUMBER.test(text)) return undefined;
    for (const form of usual) {
      const match = form.exec(text);
      if (match) return match.groups;
    }
    return undefined;
  };
}

const MONTH_LANGUAGES = ['en', 'en-GB', 'de', 'fr', 'es', 'it', 'nl', 'pt'];
let monthsByName: Map<string, number> | undefined;

/** From 1, or NaN for a word that is no month. */
export function monthNumber(month: string): number {
  const number = Number(month);
  if (!Number.isNaN(number)) return number;
  monthsByName ??= new Map(MONTH_LANGUAGES.flatMap(monthNames));
  return monthsByName.get(month.toLowerCase()) ?? NaN;
}

function monthNames(language: string): [string, number][] {
  return (['long', 'short'] as const).flatMap((month) => {
    const names = new Intl.DateTimeFormat(language, { month, timeZone: 'UTC' });
    return Array.from({ length: 12 }, (_, index): [string, number] => [
      names.format(Date.UTC(2000, index)).replace('.', '').toLowerCase(),
      index + 1,
    ]);
  });
}
