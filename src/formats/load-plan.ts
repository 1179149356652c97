import { isText } from '../platform/value-type.js';
import { settle } from './ambiguity.js';
import { type Candidate, ColumnSurvey } from './column-survey.js';
import type { Column } from './columns.js';
import { shown } from './file-problems.js';
import { unescapeFormula } from './formula-escape.js';
import type { OpenTable } from './open-table.js';
import type { FileAttribute, ReadRequest } from './table-reader.js';
import { type Evidence, extent, type TableSource } from './table-source.js';
import type { Conversion, Spelling } from './values/conversion.js';
import { conversion } from './values/convert.js';
import { plainValues, type Plain } from './values/plain.js';

/** How many rows a first guess rests on. */
const SAMPLE_ROWS = 5_000;

type Conversions = Pick<Candidate, 'convert' | 'convertNumber'> & { readonly plain?: Plain };

export interface ColumnPlan extends Conversions {
  readonly index: number;
  readonly name: string;
  /** Absent for a column with no name, which is left out and so must hold nothing. */
  readonly attribute: FileAttribute | undefined;
  /** Whether a cell of spaces, which quotes can keep, is a value. */
  readonly keepsSpaces: boolean;
  /** A value that does not fit shows that the plan is wrong, not the file. */
  readonly isGuess: boolean;
}

export interface LoadPlan {
  /** In the order of the load's attributes. */
  readonly columns: readonly ColumnPlan[];
  readonly notes: readonly string[];
}

/** Decides how to read each column: from as few rows as leave no convention in doubt, or from the whole file. */
export async function planLoad(table: OpenTable, from: Evidence): Promise<LoadPlan> {
  const { request, source, chosen } = table;
  const surveys = table.columns.map((column) => new ColumnSurvey(column, chosen));
  const sawAll = await survey(source, surveys, from);
  const notes: string[] = [];
  const columns = surveys.map((columnSurvey): ColumnPlan => {
    const { column, values } = columnSurvey;
    const candidate = settle(columnSurvey, surveys, source, request);
    notes.push(...columnNotes(columnSurvey, candidate, request));
    if (column.attribute) return declaredPlan(columnSurvey, column.attribute, candidate, table, sawAll);
    const text: FileAttribute = { name: column.target, type: 'string', typeInferred: true };
    if (request.attributes) return emptyPlan(column, undefined, false);
    if (values === 0 && column.unnamed) return emptyPlan(column, undefined, !sawAll);
    if (values === 0 && !sawAll) return emptyPlan(column, text, true);
    if (values === 0 || !candidate) return columnPlan(column, text, conversions(text, chosen, source), false);
    const plain = plainValues(candidate.valueType, { ...chosen, ...candidate.convention });
    return columnPlan(column, { ...text, ...candidate.valueType }, { ...candidate, plain }, !sawAll);
  });
  const order = new Map<FileAttribute | undefined, number>(request.attributes?.map((attribute, at) => [attribute, at]));
  return { columns: columns.sort((a, b) => (order.get(a.attribute) ?? 0) - (order.get(b.attribute) ?? 0)), notes };
}

/** Tells whether it saw every row. */
async function survey(source: TableSource, surveys: readonly ColumnSurvey[], from: Evidence): Promise<boolean> {
  const width = extent(source.header);
  let seen = 0;
  for await (const { rows, lines } of source.batches()) {
    if (from === 'firstRows' && seen >= SAMPLE_ROWS && !surveys.some(({ rival }) => rival)) return false;
    rows.forEach((cells, row) => {
      // The cells of a ragged row are out of place, and the load reports it.
      if (cells.length < width || extent(cells) > source.header.length) return;
      for (const columnSurvey of surveys) {
        const { index } = columnSurvey.column;
        columnSurvey.see(cells[index] ?? '', lines[row] ?? 0, cells.numbers?.[index]);
      }
    });
    seen += rows.length;
  }
  return true;
}

function declaredPlan(
  { column, isNeutral }: ColumnSurvey,
  attribute: FileAttribute,
  candidate: Candidate | undefined,
  { chosen, source, warnings }: OpenTable,
  sawAll: boolean,
): ColumnPlan {
  const isGuess = isNeutral && !sawAll;
  // Where no good value needs a convention, the commonest ones give the bad values their clearest reasons.
  const convention = isNeutral && sawAll ? ({ decimal: '.', dateOrder: 'dayFirst' } as const) : candidate?.convention;
  const cautious = attribute.typeInferred && attribute.type === 'integer';
  const allow = (other: string): void =>
    void warnings.add(
      `The column "${column.name}" mixes ${other} with another currency. Only the numbers were loaded, so do not add them up.`,
    );
  // A declared type wins, but a type that was inferred would have been text.
  const currency = attribute.typeInferred ? {} : { allow };
  const spelling = { ...convention, ...chosen, cautious, currency };
  return columnPlan(column, attribute, conversions(attribute, spelling, source), isGuess);
}

function columnPlan(
  { index, name }: Column,
  attribute: FileAttribute,
  { convert, convertNumber, plain }: Conversions,
  isGuess: boolean,
): ColumnPlan {
  return { index, name, attribute, convert, convertNumber, plain, keepsSpaces: isText(attribute.type), isGuess };
}

function conversions(attribute: FileAttribute, spelling: Spelling, { format }: TableSource): Conversions {
  const convert = conversion(attribute, spelling);
  const isEscaped = format === 'delimited' && isText(attribute.type);
  return {
    convert: isEscaped ? (cell): ReturnType<Conversion> => convert(unescapeFormula(cell)) : convert,
    convertNumber: conversion(attribute, { ...spelling, decimal: '.' }),
    plain: plainValues(attribute, spelling),
  };
}

function emptyPlan({ index, name }: Column, attribute: FileAttribute | undefined, isGuess: boolean): ColumnPlan {
  const convert: Conversion = () => ({ reason: 'is in a column that has no name in the header' });
  const plain = attribute && { pattern: '' };
  return {
    index,
    name,
    attribute,
    plain,
    convert,
    convertNumber: convert,
    keepsSpaces: attribute !== undefined,
    isGuess,
  };
}

function columnNotes(survey: ColumnSurvey, candidate: Candidate | undefined, request: ReadRequest): string[] {
  const { column, spoiler, values, disputed, rival } = survey;
  const { decimal, dateOrder } = candidate?.convention ?? {};
  const subject = `The column "${column.name}"`;
  const because = disputed && rival ? ', going by the rest of the file' : '';
  return [
    column.unnamed &&
      values > 0 &&
      !request.attributes &&
      `Column ${column.index + 1} has no name, and is read as "${column.name}".`,
    spoiler && `${subject} is text, since ${shown(spoiler.cell)} on line ${spoiler.line} ${spoiler.reason}.`,
    (decimal === ',' || (decimal && because)) &&
      `${subject} is read with a decimal ${decimal === ',' ? 'comma' : 'point'}${because}.`,
    dateOrder && `${subject} is read with the ${dateOrder === 'dayFirst' ? 'day' : 'month'} first${because}.`,
  ].flatMap((note) => note || []);
}
