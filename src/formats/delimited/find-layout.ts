import { isValue, MAX_TITLE_ROWS } from '../find-header.js';
import { findHeading, type Heading, headingSample } from '../heading.js';
import type { ReadRequest } from '../table-reader.js';
import { extent, type Row } from '../table-source.js';
import { RowSplitter, type SplitRows, TOO_WIDE } from './row-splitter.js';

/** In the order that settles a tie: a comma is the likeliest to be part of a value. */
export const SEPARATORS: Readonly<Record<string, string>> = {
  '\t': 'tabs',
  ';': 'semicolons',
  '|': 'bars',
  ',': 'commas',
};

/** The separator of a file with one column: a character that text cannot hold. */
const NO_SEPARATOR = '\0';
/** Excel's way of naming the separator, on the first line. */
const DECLARED_SEPARATOR = /^"?sep=([\t;|,])"?[\t;|,]*[\r\n]/i;
const PROSE = /^(?:# |(?!.*(?:"|,(?! \S))))/;
const UNPADDED = /^(?:"[^"]*"|[^",]*),(?! )/;

export interface Layout {
  readonly separator: string;
  readonly rows: readonly Row[];
  /** Absent where the file has no row that can be read. */
  readonly heading: Heading | undefined;
  readonly fault: SplitRows['fault'];
  readonly rank: readonly number[];
}

/** Tries each separator on the start of a file, and takes the one under which most rows are as wide as the header. */
export function findLayout(start: string, isWhole: boolean, request: ReadRequest): Layout {
  const declared = DECLARED_SEPARATOR.exec(start)?.[1];
  const attempt = (separator: string): Layout => {
    const split = new RowSplitter(separator).split(start, isWhole);
    if (declared) split.rows[0] = [];
    if (separator === ',') markProse(split, start);
    const sample = headingSample(split, request);
    const heading = findHeading(sample, request);
    const { header = [], bodyIndex = 0, matches = 0 } = heading ?? {};
    const width = extent(header);
    const table = sample.rows.slice(bodyIndex).filter((row) => extent(row) > 0);
    const even = table.filter((row) => row.length >= width && extent(row) <= header.length).length;
    const rank = [matches, Number(width > 1), even - (table.length - even), width];
    return { separator, rows: sample.rows, heading, fault: split.fault, rank };
  };
  if (declared) return attempt(declared);
  const attempts = Object.keys(SEPARATORS).map(attempt);
  const [best] = attempts
    .filter(({ heading }) => heading && heading.header.length > 1)
    .sort((a, b) => compareRanks(b.rank, a.rank));
  const tooWide = attempts.find(({ fault }) => fault?.reason === TOO_WIDE);
  if (!best && tooWide) return tooWide;
  const single = attempt(NO_SEPARATOR);
  const attributes = request.attributes?.length ?? 0;
  if (!best || (attributes > 0 && (single.rank[0] ?? 0) > (best.rank[0] ?? 0))) return single;
  return attributes < 2 && request.options.headerRow === undefined && isListWithCommas(best, start) ? single : best;
}

/** "Sales, March 2026" has a space after its comma. That tells only if the rows below it have none. */
function markProse({ rows, lines }: SplitRows, text: string): void {
  const texts = text.split(/\r\n?|\n/, MAX_TITLE_ROWS);
  const textOf = (at: number): string => texts[(lines[at] ?? 0) - 1] ?? '"';
  const end = rows.findIndex((row, at) => row.length > 1 && !PROSE.test(textOf(at)));
  if (!UNPADDED.test(textOf(end))) return;
  for (const row of rows.slice(0, end)) if (row.length > 1) Object.assign(row, { isProse: true });
}

/** "Name", then "Smith, Jo" and "Doe, Al", is one column, not a title over two. */
function isListWithCommas({ separator, heading, rows }: Layout, text: string): boolean {
  const followsOneCell = heading?.bodyIndex === 2 && rows[0]?.length === 1;
  return separator === ',' && followsOneCell && !/,[^ ]/.test(text) && !rows.flat().some(isValue);
}

function compareRanks(a: readonly number[], b: readonly number[]): number {
  return a.map((score, index) => score - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}
