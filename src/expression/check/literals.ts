import { typesOf, type ListNode, type ValueNode } from '../checked.js';
import type { Span } from '../errors.js';
import type { Syntax } from '../parse/syntax.js';
import { commonType, describeTypes } from '../types.js';
import type { Checker } from './checker.js';

export const MAX_DIGITS = 100;
export const NULL: ValueNode = { kind: 'literal', type: 'null', text: null };

export function checkNumber(checker: Checker, text: string, span: Span): ValueNode | null {
  if (text.replace(/\D/g, '').length > MAX_DIGITS) {
    return checker.report('limit', `A number can be written with up to ${MAX_DIGITS} digits.`, span);
  }
  if (text.includes('.')) return { kind: 'literal', type: 'decimal', text };
  return { kind: 'literal', type: BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? 'integer' : 'wideInteger', text };
}

export function checkText(checker: Checker, text: string, span: Span): ValueNode | null {
  if (!/[\0\p{Surrogate}]/u.test(text)) return { kind: 'literal', type: 'string', text };
  return checker.report('syntax', 'This text holds a NUL or a broken character, which cannot be stored.', span);
}

export function checkItems(checker: Checker, written: readonly Syntax[], span: Span): ListNode | null {
  const items = written.map((item) =>
    item.kind === 'list'
      ? checker.report('not-here', 'A list inside a list cannot be used here.', item.span)
      : checker.value(item),
  );
  if (!items.every((item) => item !== null)) return null;
  const types = items.flatMap(typesOf);
  const type = commonType(types);
  if (type !== 'mixed') return { kind: 'items', type, items };
  const message = `A list that mixes types cannot be used here. This one's values are ${describeTypes(types)}.`;
  return checker.report('not-here', message, span);
}
