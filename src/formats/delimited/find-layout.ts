import { findHeader, isValue } from '../find-header.js';
import { extent } from '../table-source.js';
import { RowSplitter, type SplitRows } from './row-splitter.js';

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
const SAMPLE_ROWS = 200;

export interface Layout extends SplitRows {
  readonly separator: string;
  /** The header's place in `rows`, unless the file has no row that can be read. */
  readonly headerIndex: number | undefined;
}

/** Tries each separator on the start of a file, and takes the one under which most rows are as wide as the header. */
export function findLayout(start: string, isWhole: boolean, attributeNames: readonly string[]): Layout {
  const declared = DECLARED_SEPARATOR.exec(start)?.[1];
  const attempt = (separator: string): Layout & { rank: number[]; width: number } => {
    const split = new RowSplitter(separator).split(start, isWhole);
    if (declared) split.rows[0] = [];
    const first = Math.max(
      0,
      split.rows.findIndex((row) => extent(row) > 0),
    );
    const rows = split.rows.slice(0, first + SAMPLE_ROWS);
    const { index, matches = 0 } = findHeader(rows, attributeNames) ?? {};
    const header = rows[index ?? 0] ?? [];
    const width = extent(header);
    const table = rows.slice(index).filter((row) => extent(row) > 0);
    const even = table.filter((row) => row.length >= width && extent(row) <= header.length).length;
    const rank = [matches, Number(width > 1), even - (table.length - even), width];
    return { ...split, rows, separator, headerIndex: index, rank, width: header.length };
  };
  if (declared) return attempt(declared);
  const attempts = Object.keys(SEPARATORS).map(attempt);
  const [best] = attempts.filter(({ width }) => width > 1).sort((a, b) => compareRanks(b.rank, a.rank));
  const single = attempt(NO_SEPARATOR);
  if (!best || (attributeNames.length === 1 && (single.rank[0] ?? 0) > (best.rank[0] ?? 0))) return single;
  return attributeNames.length < 2 && isListWithCommas(best, start) ? single : best;
}

/** "Name", then "Smith, Jo" and "Doe, Al", is one column, not a title over two. */
function isListWithCommas({ separator, headerIndex, rows }: Layout, text: string): boolean {
  const followsOneCell = headerIndex === 1 && rows[0]?.length === 1;
  return separator === ',' && followsOneCell && !/,[^ ]/.test(text) && !rows.flat().some(isValue);
}

function compareRanks(a: readonly number[], b: readonly number[]): number {
  return a.map((score, index) => score - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}
