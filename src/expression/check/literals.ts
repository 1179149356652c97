import { formatCount } from '../../platform/wording.js';
import { literalOf, MAX_RANGE, typesOf, type ListNode, type ValueNode } from '../checked.js';
import type { Span } from '../errors.js';
import type { Syntax } from '../parse/syntax.js';
import { joinTypes } from '../types.js';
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

export function checkItems(checker: Checker, written: readonly Syntax[]): ListNode | null {
  const [first] = written;
  if (first?.kind === 'range' && written.length === 1) return checker.list(first);
  const items = written.map((item) => checker.item(item));
  return items.every((item) => item !== null)
    ? { kind: 'items', type: joinTypes(items.flatMap(typesOf)), items }
    : null;
}

export function checkRange(checker: Checker, start: Syntax, end: Syntax, span: Span): ListNode | null {
  const [first, last] = [checker.wholeNumber(start, 'A range'), checker.wholeNumber(end, 'A range')];
  if (!first || !last) return null;
  const count = Number(literalOf(last) ?? NaN) - Number(literalOf(first) ?? NaN) + 1;
  const isExact = [first, last].every((node) => Number.isSafeInteger(Number(literalOf(node) ?? NaN)));
  if (!isExact) return { kind: 'range', type: 'integer', first, last };
  if (count <= MAX_RANGE) return { kind: 'range', type: 'integer', first, last, count: Math.max(count, 0) };
  return checker.report('limit', `A range can have up to ${formatCount(MAX_RANGE)} elements.`, span);
}
