import { UserError } from '../../platform/user-error.js';
import type { ScalarType } from '../../platform/value-type.js';
import { formatCount } from '../../platform/wording.js';
import type { Statement, Text, Writing } from './session.js';

/** Both protocols count parameters in 16 bits. */
export const MAX_PARAMETERS = 65_535;

const NOT_IN = /\bnot\s+in\s*\(\s*$/i;

export interface Bound {
  readonly type: ScalarType;
  readonly value: Text;
}

/** A statement whose lists have been spread out. */
export interface Expanded {
  readonly text: readonly string[];
  readonly parameters: readonly Bound[];
}

/** `none` is what `all (…)` takes for no values: `not in (null)` would match nothing, where it must match all. */
export function expand({ text, parameters }: Statement, none: string): Expanded {
  const pieces: string[] = [];
  const bound: Bound[] = [];
  let piece = text[0] ?? '';
  parameters.forEach(({ type, value }, index) => {
    const values = typeof value === 'string' || value === null ? [value] : value;
    if (values.length === 0) piece = NOT_IN.test(piece) ? piece.replace(NOT_IN, `<> all (${none}`) : `${piece}null`;
    values.forEach((element, position) => {
      pieces.push(position === 0 ? piece : ', ');
      bound.push({ type, value: element });
      piece = '';
    });
    piece += text[index + 1] ?? '';
  });
  if (bound.length > MAX_PARAMETERS) {
    throw new UserError(
      `The statement has ${formatCount(bound.length)} values, and a database takes at most ${formatCount(MAX_PARAMETERS)}.`,
    );
  }
  return { text: [...pieces, piece], parameters: bound };
}

export function interleave(text: readonly string[], placeholder: (index: number) => string): string {
  return text.reduce((whole, piece, index) => whole + placeholder(index - 1) + piece);
}

export function statementFor({ text, parameters }: Writing, row: readonly Text[]): Statement {
  return {
    text,
    parameters: parameters.map(({ type, isList }, index) => {
      const cell = row[index] ?? null;
      return { type, value: isList ? (JSON.parse(cell ?? '[]') as Text[]) : cell };
    }),
  };
}
