import type { FunctionEntry } from './definition.js';
import { UNITS } from './units.js';

/** What a group's functions have in common. Each row is something to write, and what it means. */
export interface Note {
  readonly text: string;
  readonly rows?: readonly (readonly [written: string, meaning: string])[];
}

const NULL_GIVES_NULL = 'Unless its help says otherwise, a function here gives null if any argument is null.';

export const NOTES: Partial<Record<FunctionEntry['group'], readonly Note[]>> = {
  Text: [
    { text: `${NULL_GIVES_NULL} A number or a date given as text is written as toString writes it.` },
    {
      text: "A regular expression describes the shape of some text, and is written out in quotes. They are PostgreSQL's, but \\b is the edge of a word.",
      rows: [
        ['.', 'Any character'],
        ['\\d \\w \\s', 'A digit; a letter, digit or underscore; a space'],
        ['[A-Z] [^,]', 'One of these characters; any but these'],
        ['* + ? {3}', 'What stands before it: any number of times, at least once, at most once, three times'],
        ['(GB|IE)', 'A group, here of either text'],
        ['^ $', 'The start; the end'],
        ['\\. \\(', 'The sign itself'],
        ['(?i)', 'At the start: ignore capitals'],
      ],
    },
  ],
  Numbers: [{ text: NULL_GIVES_NULL }],
  Dates: [
    {
      text: `${NULL_GIVES_NULL} The units are ${UNITS.map(({ name }) => name).join(', ')}. A Date stays a Date under a unit of a day or more, and otherwise counts as its midnight. Times are in UTC, and years run from 1 to 9999.`,
    },
  ],
  Conversion: [
    { text: NULL_GIVES_NULL },
    {
      text: 'A date pattern is written out in quotes. Capitals matter: MM is the month, and mm the minutes. A single letter, as in d/M/yyyy, writes no leading zero.',
      rows: [
        ['yyyy yy', 'Year: 2026, 26. Two digits are read as from 80 years back to 19 ahead'],
        ['MM MMM MMMM', 'Month: 03, Mar, March'],
        ['dd DDD', 'Day of the month; of the year'],
        ['EEE EEEE', 'Weekday: Tue, Tuesday'],
        ['HH hh a', 'Hour from 00 to 23; from 01 to 12; AM or PM'],
        ['mm ss SSS', 'Minutes; seconds; thousandths'],
        ['XXX Z', 'Offset from UTC: Z or +01:00; +0100'],
        ['Q ww YYYY', "For writing only: quarter; ISO week; that week's year"],
        ["'at'", 'Letters that stand for themselves'],
      ],
    },
    {
      text: 'A number pattern rounds a half away from zero. It has no exponent.',
      rows: [
        ['0.00', 'Digits that are always written: 7.50'],
        ['0.##', 'Digits that are written if needed: 7.5'],
        ['#,##0', 'Thousands: 12,500'],
        ['0.0%', 'Times 100: 12.5%'],
        ['£0;(£0)', 'Text around the number, and after the semicolon, around a negative one: (£40)'],
      ],
    },
  ],
};
