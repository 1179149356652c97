import { counted } from '../platform/wording.js';
import { valueColumns } from './find-header.js';
import { extent, isBlank, type PlainRequest, type Row, type RowBatch, type TableSource } from './table-source.js';

/** Any other word above numbers may be a record's own, as "pending" is. */
const UNIT =
  /^(?:\([^\d()]+\)|\[[^\d[\]]+\]|%|\p{Sc}[km]?|EUR|USD|GBP|CHF|JPY|[mck]?m[23²³]?|[mk]?g|ml|[kM]Wh?|°[CF]|pcs|hours|days|min|sec|units)$/u;

/** It stands for no unit, so a row of these alone is a record. */
const DASH = /^\p{Pd}$/u;

/** Whether the row that follows the header holds only units, each above a column of numbers or dates. */
export function isUnitsRow(row: Row, header: Row, below: readonly Row[]): boolean {
  const filled = [...row.keys()].filter((at) => !isBlank(row[at] ?? '') && !DASH.test(row[at] ?? ''));
  if (extent(header) < 2 || filled.length === 0 || !filled.every((at) => UNIT.test(row[at] ?? ''))) return false;
  const values = valueColumns(row, below);
  return filled.every((at) => values.includes(at));
}

/** The source without its row of units, and without the headers that files bring when they are joined end to end. */
export function withoutLabels(source: TableSource): TableSource {
  const { header, headerLine, unitsLine } = source;
  if (headerLine === 0 || extent(header) < 2) return source;
  const repeats = new Set<number>();
  const isRepeat = (cells: Row): boolean =>
    cells[0] === header[0] &&
    extent(cells) === extent(header) &&
    header.every((name, at) => name === (cells[at] ?? ''));

  async function* batches(plain?: PlainRequest): AsyncIterable<RowBatch> {
    for await (const batch of source.batches(plain)) {
      const { rows, lines } = batch;
      const isLabel = (cells: Row, at: number): boolean => lines[at] === unitsLine || isRepeat(cells);
      if (!rows.some(isLabel)) {
        yield batch;
        continue;
      }
      const labels = rows.map(isLabel);
      for (const line of lines.filter((each, at) => labels[at] && each !== unitsLine)) repeats.add(line);
      yield { ...batch, rows: rows.filter((_, at) => !labels[at]), lines: lines.filter((_, at) => !labels[at]) };
    }
  }

  function warnings(): string[] {
    const [first] = repeats;
    const others = repeats.size > 1 ? ` The same goes for ${counted(repeats.size - 1, 'more line')}.` : '';
    return [
      ...(source.warnings?.() ?? []),
      ...(unitsLine ? [`Line ${unitsLine} holds units, and was passed over.`] : []),
      ...(first ? [`Line ${first} repeats the header, and was passed over.${others}`] : []),
    ];
  }

  return { ...source, batches, warnings };
}
