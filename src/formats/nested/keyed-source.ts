import { UserError } from '../../platform/user-error.js';
import { formatCount, quoted } from '../../platform/wording.js';
import { AmbiguousFileError } from '../ambiguous-file-error.js';
import { looseKey } from '../columns.js';
import { place } from '../file-problems.js';
import { MAX_COLUMNS, MAX_PROBLEMS, MAX_ROW_LENGTH } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';
import { type Evidence, type Row, type RowBatch, type TableSource, WrongGuess } from '../table-source.js';

const SAMPLE_RECORDS = 2_000;

/** Reads a file from its start, hands each record to the builder, and yields the fraction read after each chunk. */
export type RecordReader = (builder: RecordBuilder) => AsyncIterable<number>;

/** Makes rows of records whose values have names, which any record may leave out or put in another order. */
export class RecordBuilder {
  private rows: Row[] = [];
  private lines: number[] = [];
  private cells: string[] = [];
  private numbers: boolean[] = [];
  private line = 0;
  private length = 0;
  private readonly repeats = new Map<string, number>();
  /** Names that have held nothing but null. */
  readonly onlyNull = new Set<string>();

  constructor(
    private readonly fileName: string,
    readonly columns = new Map<string, number>(),
    private readonly isSettled = false,
  ) {}

  /** A line tells a record from every other, so records that share one are counted on from it. */
  start(line: number): void {
    this.line = Math.max(line, this.line + 1);
    this.cells = [];
    this.numbers = [];
    this.length = 0;
    if (this.repeats.size > 0) this.repeats.clear();
  }

  /** A name that the record has had already gets a suffix. */
  set(name: string, value: string, isNumber = false): void {
    let column = this.columnOf(name);
    while (this.cells[column] !== undefined) {
      const copy = (this.repeats.get(name) ?? 1) + 1;
      this.repeats.set(name, copy);
      column = this.columnOf(`${name} ${copy}`);
    }
    this.cells[column] = value;
    if (isNumber) this.numbers[column] = true;
    if (value !== '' && !this.isSettled) this.onlyNull.delete(name);
    this.requireRoom(value.length);
    this.length += value.length;
  }

  requireRoom(length: number): void {
    if (this.length + length > MAX_ROW_LENGTH)
      this.refuse(`the record is longer than the limit of ${formatCount(MAX_ROW_LENGTH)} characters`);
  }

  end(): void {
    const cells: string[] & { numbers?: boolean[] } = this.cells;
    for (let column = 0; column < this.columns.size; column++) cells[column] ??= '';
    cells.numbers = this.numbers;
    this.rows.push(cells);
    this.lines.push(this.line);
  }

  take(fractionRead: number): RowBatch {
    const batch = { rows: this.rows, lines: this.lines, fractionRead };
    this.rows = [];
    this.lines = [];
    return batch;
  }

  private columnOf(name: string): number {
    const known = this.columns.get(name);
    if (known !== undefined) return known;
    if (this.isSettled) throw new WrongGuess();
    if (this.columns.size >= MAX_COLUMNS)
      this.refuse(`there are more than the limit of ${formatCount(MAX_COLUMNS)} columns`);
    this.onlyNull.add(name);
    return this.columns.set(name, this.columns.size).size - 1;
  }

  private refuse(reason: string): never {
    throw new UserError(`${place(this.fileName, this.line)}: ${reason}.`);
  }
}

type KeyedSource = Pick<TableSource, 'header' | 'headerLine' | 'decimalHint' | 'batches'>;

/** The header is every name that a record has, in the order of first appearance. */
export async function keyedSource(read: RecordReader, request: ReadRequest, evidence: Evidence): Promise<KeyedSource> {
  const { fileName, attributes = [] } = request;
  const survey = new RecordBuilder(fileName);
  const needed = attributes.filter(({ optional }) => !optional).map(({ name }) => looseKey(name));
  let records = 0;
  let checkedAt = 0;
  for await (const fractionRead of read(survey)) {
    records += survey.take(fractionRead).rows.length;
    if (evidence === 'wholeFile' || records < SAMPLE_RECORDS || survey.columns.size === checkedAt) continue;
    checkedAt = survey.columns.size;
    const seen = new Set([...survey.columns.keys()].map(looseKey));
    if (needed.every((key) => seen.has(key))) break;
  }
  const names = [...survey.columns.keys()];
  // `"address": null` beside other records' `address.city` is no column of its own.
  const isEmptyParent = (name: string): boolean =>
    survey.onlyNull.has(name) && names.some((other) => other.startsWith(`${name}.`));
  const header = records === 0 ? attributes.map(({ name }) => name) : names.map((n) => (isEmptyParent(n) ? '' : n));
  if (header.length === 0) throw new UserError(`${fileName} holds no records.`);
  const unnamed = names.flatMap((name, column) => (name && header[column] === '' ? [column] : []));
  return {
    header,
    headerLine: 0,
    decimalHint: 'pointIfWritten',
    async *batches(): AsyncIterable<RowBatch> {
      const builder = new RecordBuilder(fileName, survey.columns, true);
      for await (const fractionRead of read(builder)) {
        const batch = builder.take(fractionRead);
        if (unnamed.some((column) => batch.rows.some((row) => row[column]))) throw new WrongGuess();
        yield batch;
      }
    },
  };
}

/** The path that was chosen, or the only one that is likely. `counts` has each path that could hold records. */
export function chooseRecordPath(
  { fileName, options, kept }: ReadRequest,
  counts: ReadonlyMap<string, number>,
  likely: readonly string[],
): string | undefined {
  const chosen = options.recordPath ?? (counts.has(kept?.recordPath ?? '') ? kept?.recordPath : undefined);
  if (chosen === undefined ? likely.length < 2 : counts.has(chosen)) return chosen ?? likely[0];
  const problem = chosen === undefined ? 'holds several lists of records' : `has no records at ${quoted(chosen)}`;
  const readings = (chosen === undefined ? likely : [...counts.keys()])
    .slice(0, MAX_PROBLEMS)
    .map((path) => ({ value: path, label: `Read the ${formatCount(counts.get(path) ?? 0)} at ${path}` }));
  const message = `${fileName} ${problem}.`;
  throw readings.length > 0 ? new AmbiguousFileError(message, 'recordPath', readings) : new UserError(message);
}
