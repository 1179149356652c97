import {
  isList,
  typesOf,
  type CheckedExpression,
  type ListNode,
  type Node,
  type Step,
  type ValueNode,
} from '../checked.js';
import { joinTypes, type Type } from '../types.js';

/** Whether it is a list that comes from a pipe, and so often stands for its one value. */
export function isPiped(node: Node): boolean {
  if (node.kind === 'listSteps') return isPiped(node.last);
  if (node.kind === 'pipeList' || node.kind === 'givenList') return true;
  return (node.kind === 'listVariable' || node.kind === 'listChoice') && node.isPiped;
}

/** Of an expression that was checked as `any`. */
export function givesPipedList({ root }: CheckedExpression): boolean {
  return root.kind === 'tagged' && isPiped(root.list);
}

export function asList(node: ValueNode | ListNode): ListNode {
  return isList(node) ? node : { kind: 'listOfOne', type: joinTypes(typesOf(node)), value: node };
}

export function asValue(node: ValueNode | ListNode): ValueNode {
  return isList(node) ? { kind: 'only', type: node.type, list: node } : node;
}

/** A list stays a list, inside a value. */
export function asTagged(node: ValueNode | ListNode): ValueNode {
  return isList(node) ? { kind: 'tagged', type: 'any', list: node } : node;
}

/** For an element of a list. `[rates.Rate, 0]` is two numbers, and `[[1, 2], 0]` holds a list. */
export function asItem(node: ValueNode | ListNode): ValueNode {
  return isPiped(node) ? asValue(node) : asTagged(node);
}

/** Where only some of its branches fit, the one that is taken is judged when it is computed. */
export function deferred(node: ValueNode | null, fits: (type: Type) => boolean): ValueNode | null {
  if (!node) return null;
  const types = typesOf(node).filter((type) => type !== 'null');
  const mayFit = types.some((type) => type === 'any' || fits(type));
  return mayFit && !types.every(fits) ? { kind: 'converted', type: 'any', operand: node } : node;
}

export function after(steps: readonly Step[], last: ValueNode | ListNode): ValueNode | ListNode {
  if (steps.length === 0) return last;
  return isList(last) ? { kind: 'listSteps', type: last.type, steps, last } : { kind: 'steps', steps, last };
}
