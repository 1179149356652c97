/** Spreadsheet functions that take the same arguments as one of ours. */
export const ALIASES: Readonly<Record<string, string>> = {
  LEN: 'stringLength',
  UPPER: 'toUpper',
  LOWER: 'toLower',
  SUBSTITUTE: 'replace',
  VALUE: 'toNumber',
  DATEVALUE: 'toDate',
  INT: 'floor',
  TRUNC: 'toInteger',
  RAND: 'random',
  UNIQUE: 'distinct',
};

/** What to write in place of those that have no such twin. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^concat(enate)?$/i, 'Join text with +, as in "No. " + in.Ref.'],
  [/^textjoin$/i, 'Write listToString(list, separator).'],
  [/^([vhx]lookup|index|match)$/i, 'Add a look-up pipe to this table, and read it by name, as in rates.Rate.'],
  [/^(sum|count|average)ifs?$/i, 'Give a pipe a filter, then use sum, countElements or average on it.'],
  [/^text$/i, 'Use toString, as in toString(date, "dd/MM/yyyy"): MM is the month, and mm the minute.'],
  [/^counta?$/i, 'Write countElements(list).'],
  [/^(iferror|ifna)$/i, 'Use ifNull for a missing value, or tryToNumber or tryToDate for text that may not convert.'],
  [/^isblank$/i, 'Write value == _NULL.'],
  [/^ifs$/i, 'Write switch([test, value], [test, value], otherwise).'],
  [/^mid$/i, 'Write substring(text, from, to): its last argument is a position, not a length.'],
  [/^(find|search)$/i, 'Write indexOf(text, part).'],
  [/^(year|month|day|hour|minute|second|weekday)$/i, 'Use datePart, as in datePart(date, _YEAR).'],
  [/^(days|datedif)$/i, 'Write dateDiff(from, to, _DAY).'],
  [/^(edate|eomonth)$/i, 'Use dateAdd, as in dateAdd(date, _MONTH, 1).'],
  [/^date$/i, 'Use toDate, as in toDate("2026-01-31").'],
  [/^(roundup|rounddown|ceiling)$/i, 'Use ceil or floor for a whole number, or round for the nearest.'],
  [/^(true|false)$/i, 'Write it with no brackets.'],
  [/^power$/i, 'Write number ^ power.'],
  [/^mod$/i, 'Write number % divisor.'],
];

export function adviceOn(name: string): string | undefined {
  return ADVICE.find(([pattern]) => pattern.test(name))?.[1];
}
