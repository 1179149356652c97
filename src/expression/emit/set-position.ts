import type { Node, ValueNode } from '../checked.js';

/**
 * Whether it picks from a pull pipe's list by the record's place alone, as `first(in.x)` and `in.x[_itemNumber - 1]` do.
 * That cannot fail, so the statement can compute it for every record. A function would need the whole list for each.
 */
export function picksByPlace(node: ValueNode): boolean {
  if (node.kind === 'element') return isPulledList(node.list) && isPlace(node.position);
  return node.kind === 'call' && ['first', 'last'].includes(node.name) && node.args.every(isPulledList);
}

function isPulledList(node: Node): boolean {
  return node.kind === 'pipeList' && node.isPulled === true;
}

function isPlace(node: ValueNode): boolean {
  if (node.kind === 'arithmetic') return '+-'.includes(node.operator) && isPlace(node.left) && isPlace(node.right);
  if (node.kind === 'internal') return node.internal === '_itemNumber' || node.internal === '_pipeItemNumber';
  return node.kind === 'setCount' || (node.kind === 'literal' && /^\d{1,9}$/.test(node.text ?? ''));
}
