import { findNamed, suggestion } from '../../platform/names.js';
import type { ValueNode } from '../checked.js';
import type { OperatorFunction } from '../functions/definition.js';
import { DATE_PARTS, UNITS } from '../functions/units.js';
import type { CallSyntax, Syntax } from '../parse/syntax.js';
import type { Checker } from './checker.js';

/** A unit decides the result's type, so it is written out. It reaches its function as a literal of its name. */
export function checkUnit(
  checker: Checker,
  syntax: Syntax,
  takes: 'unit' | 'datePart',
  subject: string,
): ValueNode | null {
  const units: readonly { name: string }[] = takes === 'unit' ? UNITS : DATE_PARTS;
  const written = syntax.kind === 'name' ? syntax.name : '';
  const unit = findNamed(units, written);
  if (unit) return { kind: 'literal', type: 'string', text: unit.name };
  const names = units.map(({ name }) => name);
  const near = written && !findNamed(DATE_PARTS, written) ? suggestion(written, names) : '';
  return checker.report('type', `${subject} needs a unit here, one of ${names.join(', ')}.${near}`, syntax.span);
}

export function checkPattern(checker: Checker, syntax: Syntax, subject: string): ValueNode | null {
  const node = checker.value(syntax);
  if (!node || (node.kind === 'literal' && (node.type === 'string' || node.type === 'null'))) return node;
  return checker.report('type', `${subject} needs its pattern written out in quotes.`, syntax.span);
}

/** `and(a, b, c)` as `a && b && c`. Halving keeps a long call shallow. */
export function asOperators({ operator }: OperatorFunction, { args, span }: CallSyntax): Syntax {
  const joined = (from: number, to: number): Syntax => {
    if (to - from <= 1) return args[from] ?? { kind: 'broken', parts: [], span };
    const middle = (from + to) >> 1;
    if (operator === '!') throw new Error('Only a binary operator joins arguments');
    return { kind: 'binary', operator, left: joined(from, middle), right: joined(middle, to), span };
  };
  const operand = joined(0, args.length);
  return operator === '!' ? { kind: 'unary', operator, operand, span } : operand;
}
