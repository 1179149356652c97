import { NULL } from './check/literals.js';
import type { CheckedExpression, ValueNode } from './checked.js';
import { isWhole } from './types.js';
import { nodesOf } from './walk.js';

/**
 * An attribute that only adds to its own previous value, such as `_cache.Balance + _current.Amount`, as a running sum.
 * Null for any other, and where rounding each step would give another total.
 */
export function asRunningSum(expression: CheckedExpression, attributeId: number): CheckedExpression | null {
  const { root, use } = expression;
  if (use.as !== 'attribute' || root.kind !== 'arithmetic' || root.type === 'float') return null;
  const { type, decimalPlaces, significantFigures } = use.type;
  if (type !== 'integer' && (type !== 'decimal' || (decimalPlaces ?? significantFigures ?? null) !== null)) return null;
  const isOwn = (node: { kind: string }): boolean =>
    'attributeId' in node && node.kind === 'previous' && node.attributeId === attributeId;
  const without = (node: ValueNode): ValueNode => {
    if (isOwn(node)) return NULL;
    if (node.kind === 'choice' && node.name === 'ifNull' && node.args.length === 2) {
      const [value, zero] = node.args;
      return value && isOwn(value) && zero?.kind === 'literal' && zero.text === '0' ? zero : node;
    }
    if (node.kind !== 'arithmetic' || (node.operator !== '+' && node.operator !== '-')) return node;
    return { ...node, left: without(node.left), right: node.operator === '+' ? without(node.right) : node.right };
  };
  const operand = without(root);
  const [own, ...others] = nodesOf(root).filter(isOwn);
  if (own?.kind !== 'previous' || others.length > 0 || nodesOf(operand).some(isOwn)) return null;
  return {
    ...expression,
    root: { kind: 'runningSum', type: isWhole(root.type) ? 'wideInteger' : 'decimal', operand, of: own.of },
  };
}
