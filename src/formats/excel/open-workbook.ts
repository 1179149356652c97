import { findNamed } from '../../platform/names.js';
import { counted, quoted } from '../../platform/wording.js';
import { AmbiguousFileError } from '../ambiguous-file-error.js';
import {
  findHeading,
  type Heading,
  headingNotes,
  headingWarnings,
  noHeading,
  readHeadingSample,
  requireClearHeading,
} from '../heading.js';
import type { ReadRequest } from '../table-reader.js';
import { type Evidence, filledCells, type RowBatch, rowsBelow, type TableSource, WrongGuess } from '../table-source.js';
import { SheetRows } from './sheet-rows.js';
import { readWorkbook, type Sheet, type Workbook } from './workbook.js';

interface SheetHeading extends Heading {
  readonly hasRecords: boolean;
}

/** Opens a sheet of an Excel workbook. */
export async function openWorkbook(request: ReadRequest, evidence: Evidence): Promise<TableSource> {
  const workbook = await readWorkbook(request);
  const { sheet, heading } = await chooseSheet(workbook, request);
  requireClearHeading(heading, request);
  const { headerLine, titles } = heading;
  const rowsOf = async function* (reading: SheetRows): AsyncIterable<RowBatch> {
    for await (const batch of reading.batches()) yield rowsBelow(headerLine, batch);
  };
  const header = [...heading.header];
  if (evidence === 'wholeFile') {
    for await (const { rows } of rowsOf(new SheetRows(workbook, sheet))) {
      for (const row of rows) while (header.length < row.length) header.push('');
    }
  }
  let errors: SheetRows['errors'] | undefined;
  const names = workbook.sheets.map(({ name }) => name);
  const others = names.filter((name) => name !== sheet.name).map(quoted);
  return {
    format: 'excel',
    header,
    headerLine,
    unitsLine: heading.unitsLine,
    titles,
    decimalHint: 'pointIfWritten',
    isExport: workbook.isExport,
    found: { sheet: sheet.name, headerRow: headerLine },
    offered: { sheet: names },
    notes: [
      `Read the sheet ${quoted(sheet.name)}${others.length > 0 ? `, and not ${others.join(', ')}` : ''}.`,
      ...headingNotes(heading, request),
    ],
    warnings: () => [
      ...headingWarnings(heading, request),
      ...(errors?.count
        ? [`Excel shows an error in ${counted(errors.count, 'cell')}, first ${errors.text} on line ${errors.line}.`]
        : []),
    ],
    async *batches(): AsyncIterable<RowBatch> {
      const reading = new SheetRows(workbook, sheet, header.length);
      errors = reading.errors;
      for await (const batch of rowsOf(reading)) {
        if (evidence === 'firstRows' && batch.rows.some((row) => row.length > header.length)) throw new WrongGuess();
        yield batch;
      }
      reading.requireCalculated();
    },
  };
}

/** Unless one is named: the visible sheet that names most of the table's attributes, or else the first with a table. */
async function chooseSheet(workbook: Workbook, request: ReadRequest): Promise<{ sheet: Sheet; heading: Heading }> {
  const { sheets } = workbook;
  const name = request.options.sheet ?? (sheets.length > 1 ? request.kept?.sheet : undefined);
  const named = name === undefined ? undefined : findNamed(sheets, name);
  if (name !== undefined && !named) {
    const readings = sheets.map((sheet) => ({ value: sheet.name, label: `Read the sheet ${quoted(sheet.name)}` }));
    throw new AmbiguousFileError(`${request.fileName} has no sheet ${quoted(name)}.`, 'sheet', readings);
  }
  // A cover sheet has a few lines in one column, or a heading and nothing below it.
  const merit = ({ matches, header, hasRecords }: SheetHeading): number =>
    2 * matches + Number(hasRecords && filledCells(header).length > 1);
  let best: { sheet: Sheet; heading: SheetHeading } | undefined;
  for (const sheet of named ? [named] : sheets.filter(({ isHidden }) => !isHidden)) {
    const heading = await headingOf(workbook, sheet, request);
    if (heading && (!best || merit(heading) > merit(best.heading))) best = { sheet, heading };
    if (best && merit(best.heading) > 2 * (request.attributes?.length ?? 0)) break;
  }
  if (best) return best;
  throw noHeading(request, named && `The sheet ${quoted(named.name)} of ${request.fileName}`);
}

/** The rows are made as wide as each other, as in a CSV file that Excel saves, but for a title in merged cells. */
async function headingOf(workbook: Workbook, sheet: Sheet, request: ReadRequest): Promise<SheetHeading | undefined> {
  const reading = new SheetRows(workbook, sheet);
  const { rows, lines } = await readHeadingSample(reading.batches(), request);
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const evened = rows.map((row, at) => {
    const filled = filledCells(row);
    if (filled.length === 0 || (filled.length === 1 && width > 1 && reading.mergedLines.has(lines[at] ?? 0)))
      return filled;
    return Array.from({ length: width }, (_, column) => row[column] ?? '');
  });
  const headerRow = workbook.isExport ? 1 : undefined;
  const heading = findHeading({ rows: evened, lines }, { ...request, options: { headerRow, ...request.options } });
  return heading && { ...heading, hasRecords: evened.slice(heading.bodyIndex).some((row) => row.length > 0) };
}
