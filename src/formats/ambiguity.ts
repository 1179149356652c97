import { AmbiguousFileError, type Reading } from './ambiguous-file-error.js';
import type { Candidate, ColumnSurvey, Sighting } from './column-survey.js';
import { place, shown } from './file-problems.js';
import type { ReadRequest } from './table-reader.js';
import type { TableSource } from './table-source.js';

const LONG_DATE: Intl.DateTimeFormatOptions = { dateStyle: 'long', timeZone: 'UTC' };

/** The way to read a column. Where its own values allow two, the rest of the file decides, or else the user must. */
export function settle(
  survey: ColumnSurvey,
  surveys: readonly ColumnSurvey[],
  { decimalHint }: TableSource,
  { fileName, kept }: ReadRequest,
): Candidate | undefined {
  const { best, rival, disputed } = survey;
  if (!best || !rival || !disputed) return best;
  const both = [best, rival];
  const proven = both.filter(({ convention }) =>
    surveys.some((other) => !other.rival && other.best?.convention === convention),
  );
  const hintsPoint = decimalHint === 'point' || (decimalHint === 'pointIfWritten' && !disputed.cell.includes(','));
  const hinted = both.find(({ convention }) => hintsPoint && convention.decimal === '.');
  if (hinted && (proven.length === 0 || proven.includes(hinted))) return hinted;
  if (!hinted && proven.length === 1) return proven[0];
  // Only now, since the table's files may come from more than one place.
  const asBefore = kept?.decimal && both.find(({ convention }) => convention.decimal === kept.decimal);
  if (asBefore) return asBefore;
  throw question(both, disputed, place(fileName, disputed.line, survey.column.name));
}

function question(both: readonly Candidate[], { cell }: Sighting, where: string): AmbiguousFileError {
  const isNumber = both.some(({ family }) => family === 'number');
  const readings = both.map((candidate) => (isNumber ? numberReading : dateReading)(candidate, cell.trim()));
  const doubt = isNumber
    ? 'every number fits both a decimal point and a decimal comma'
    : 'every date fits both day-first and month-first';
  const message = `${where}: ${shown(cell)} is ambiguous, since ${doubt} (${readings.map(({ value }) => `"${value}"`).join(' or ')}).`;
  return new AmbiguousFileError(message, isNumber ? 'decimal' : 'dateFormat', readings);
}

function valueOf({ convert }: Candidate, cell: string): string {
  const value = convert(cell);
  return typeof value === 'string' ? value : cell;
}

function numberReading(candidate: Candidate, cell: string): Reading {
  const { decimal = '.' } = candidate.convention;
  const [whole, fraction] = valueOf(candidate, cell).split('.');
  const meaning = fraction ? `${whole} and ${Number(fraction)} thousandths` : whole;
  return { value: decimal, label: `Decimal ${decimal === '.' ? 'point' : 'comma'}: ${cell} is ${meaning}` };
}

function dateReading(candidate: Candidate, cell: string): Reading {
  const [, mark = '/', year = 'yyyy'] = /\d([-/.] ?)\d+\1(\d+)/.exec(cell) ?? [];
  const isDayFirst = candidate.convention.dateOrder === 'dayFirst';
  const day = new Date(valueOf(candidate, cell).slice(0, 10)).toLocaleDateString('en-GB', LONG_DATE);
  return {
    value: [...(isDayFirst ? ['dd', 'MM'] : ['MM', 'dd']), 'y'.repeat(year.length)].join(mark),
    label: `${isDayFirst ? 'Day' : 'Month'} first: ${cell} is ${day}`,
  };
}
