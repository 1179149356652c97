import { SCALAR_TYPES, type ValueType } from '../platform/value-type.js';
import type { Column } from './columns.js';
import { isBlank } from './table-source.js';
import type { Conversion, Spelling } from './values/conversion.js';
import { conversion } from './values/convert.js';

/** The part of a spelling that a file can leave in doubt: empty where no value depends on it. */
export type Convention = Pick<Spelling, 'decimal' | 'dateOrder'>;

/** One way to read a column. */
export interface Candidate {
  readonly valueType: ValueType;
  readonly family: string;
  readonly convention: Convention;
  readonly convert: Conversion;
  /** For a cell that the format holds as a number. */
  readonly convertNumber: Conversion;
}

export interface Sighting {
  readonly line: number;
  readonly cell: string;
}

const SPACED_CODE = /^\d{3}(?: \d{3}){2,}$/;

const HAS_FRACTION = { reason: 'has a fraction' };

const NEUTRAL: Convention = {};
const MARKS: readonly Convention[] = [{ decimal: '.' }, { decimal: ',' }];
const ORDERS: readonly Convention[] = [{ dateOrder: 'dayFirst' }, { dateOrder: 'monthFirst' }];

const NUMBER_TYPES: readonly ValueType[] = [
  { type: 'integer' },
  { type: 'integer', precision: 38 },
  { type: 'decimal' },
];
const TIME_TYPES: readonly ValueType[] = [{ type: 'date' }, { type: 'datetime' }];

/** Narrows down the ways to read a column, value by value. */
export class ColumnSurvey {
  /** Those that read every value so far, the best first. */
  candidates: readonly Candidate[];
  values = 0;
  private codes = 0;
  /** The first value to which two conventions gave different meanings. */
  disputed?: Sighting;
  /** The value that made the column text, after others that were not. */
  spoiler?: Sighting & { readonly reason: string };

  constructor(
    readonly column: Column,
    chosen: Spelling,
  ) {
    this.candidates = column.attribute ? declaredCandidates(column.attribute, chosen) : inferredCandidates(chosen);
  }

  /** None for text. Amounts vary in size, so a column of nothing but `555 123 456` holds telephone numbers or the like. */
  get best(): Candidate | undefined {
    return !this.column.attribute && this.values > 0 && this.codes === this.values ? undefined : this.candidates[0];
  }

  /** The best way with the other convention, while the values have not told the two apart. */
  get rival(): Candidate | undefined {
    const { best } = this;
    if (!best || best.convention === NEUTRAL) return undefined;
    return this.candidates.find(({ family, convention }) => family === best.family && convention !== best.convention);
  }

  /** No value has needed a decimal mark or a date order. */
  get isNeutral(): boolean {
    return this.best?.convention === NEUTRAL;
  }

  see(cell: string, line: number, isNumber = false): void {
    if (isBlank(cell)) return;
    this.values++;
    const { candidates } = this;
    const [best] = candidates;
    if (!best) return;
    if (this.codes === this.values - 1 && SPACED_CODE.test(cell)) this.codes++;
    const result = isNumber ? best.convertNumber(cell) : best.convert(cell);
    // What the best neutral way reads, so do the wider types and both conventions.
    const isShared = typeof result === 'string' && best.convention === NEUTRAL;
    if (isShared && candidates.at(-1)?.family === best.family) return;
    const fitting = candidates.filter((candidate) => {
      const value = candidate === best ? result : (isNumber ? candidate.convertNumber : candidate.convert)(cell);
      return typeof value === 'string' || value.isOfType;
    });
    if (fitting.length === 0) {
      // Under a declared type it is just a bad value, which the load reports.
      if (this.column.attribute) return;
      if (this.values > 1 && typeof result !== 'string') this.spoiler = { line, cell, reason: result.reason };
    }
    this.candidates = fitting;
    const rival = this.disputed || isNumber ? undefined : this.rival;
    if (rival && rival.convert(cell) !== this.best?.convert(cell)) this.disputed = { line, cell };
  }
}

/** Types are tried without the attribute's limits: that 1.234 is no Integer must not turn it into 1234. */
function declaredCandidates({ type }: ValueType, chosen: Spelling): Candidate[] {
  const { family } = SCALAR_TYPES[type];
  if (family === 'number' && !chosen.decimal) return candidatesOf([{ type: 'decimal' }], MARKS, chosen);
  if (family === 'time' && !chosen.datePattern) return candidatesOf([{ type: 'datetime' }], ORDERS, chosen);
  return [];
}

function inferredCandidates(chosen: Spelling): Candidate[] {
  const spelling = { ...chosen, cautious: true, currency: {} };
  const numbers = candidatesOf(NUMBER_TYPES, chosen.decimal ? [] : MARKS, spelling).map(withoutFractions);
  const times = candidatesOf(TIME_TYPES, chosen.datePattern ? [] : ORDERS, spelling);
  // Times come first, so that 20260331 is a date where the user's pattern says so.
  return [...times, ...numbers, ...candidatesOf([{ type: 'trueFalse' }], [], spelling)];

  /** A declared Integer takes 5.00, but a column written so is money, and next month's will have cents. */
  function withoutFractions(candidate: Candidate): Candidate {
    if (candidate.valueType.type !== 'integer') return candidate;
    const refusing = (mark: string | undefined, convert: Conversion): Conversion =>
      mark ? (text): ReturnType<Conversion> => (text.includes(mark) ? HAS_FRACTION : convert(text)) : convert;
    return {
      ...candidate,
      convert: refusing(candidate.convention.decimal ?? chosen.decimal, candidate.convert),
      convertNumber: refusing('.', candidate.convertNumber),
    };
  }
}

function candidatesOf(
  types: readonly ValueType[],
  conventions: readonly Convention[],
  spelling: Spelling,
): Candidate[] {
  return [NEUTRAL, ...conventions].flatMap((convention) =>
    types.map((valueType) => ({
      valueType,
      family: SCALAR_TYPES[valueType.type].family,
      convention,
      convert: conversion(valueType, { ...spelling, ...convention }),
      convertNumber: conversion(valueType, { ...spelling, ...convention, decimal: '.' }),
    })),
  );
}
