import { filledCells, type Row, type TableSource } from './table-source.js';
import { numberReader } from './values/number-spelling.js';

const TOTAL_WORD = '(?:(?:grand |sub[- ]?)?total(?:s|e|es)?|sum|summe|gesamt(?:summe|betrag|ergebnis)?|totaal|somme)';
const TOTAL = new RegExp(String.raw`^${TOTAL_WORD}(?![\p{L}\d])`, 'iu');
const QUALIFIER = String.raw`amounts?|sum|total|due|net|gross|sales|value|costs?|balance|g[eé]n[eé]ral|EUR|USD|GBP|CHF|\p{Sc}|\(.*\)|(?:for|of) .*`;
const PLAIN_TOTAL = new RegExp(String.raw`^${TOTAL_WORD}(?: (?:${QUALIFIER})){0,2}(?: ?:.*)?$`, 'iu');
/** Half a cent, and what adding millions of binary fractions may lose. */
const ABSOLUTE_SLACK = 0.005;
const RELATIVE_SLACK = 1e-10;

const POINT = numberReader({ decimal: '.' });
const COMMA = numberReader({ decimal: ',' });

export function isLabelledTotal(cells: Row): boolean {
  return TOTAL.test(filledCells(cells)[0] ?? '');
}

/** "Total" or "Total due:", but not "Total Energies". */
export function isPlainTotal(cells: Row): boolean {
  return PLAIN_TOTAL.test(filledCells(cells)[0] ?? '');
}

/** Whether some number in the row is the sum of its column's, of which at least `fewest` stand above the given line. */
export async function addsUp(source: TableSource, total: Row, beforeLine: number, fewest: number): Promise<boolean> {
  const sums = [POINT, COMMA].flatMap((read) => {
    const numberAt = (row: Row, column: number): number => {
      const value = (row.numbers?.[column] ? POINT : read)(row[column] ?? '');
      return typeof value === 'string' ? Number(value) : NaN;
    };
    return total
      .map((_, column) => ({ column, numberAt, stated: numberAt(total, column), sum: 0, count: 0 }))
      .filter(({ stated }) => !Number.isNaN(stated));
  });
  if (sums.length === 0) return false;
  for await (const { rows, lines } of source.batches()) {
    for (const [at, row] of rows.entries()) {
      if ((lines[at] ?? 0) >= beforeLine) break;
      for (const each of sums) {
        const value = each.numberAt(row, each.column);
        if (!value) continue;
        each.sum += value;
        each.count++;
      }
    }
  }
  return sums.some(
    ({ stated, sum, count }) =>
      count >= fewest && Math.abs(sum - stated) < ABSOLUTE_SLACK + Math.abs(stated) * RELATIVE_SLACK,
  );
}
