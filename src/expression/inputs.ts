import type { CheckedExpression, Node, Step } from './checked.js';
import { internalValue, type InternalValue } from './internals.js';
import { attributeReference } from './parse/tokens.js';
import type { Scope } from './scope.js';
import { nodesOf, variablesRead } from './walk.js';

const OF_A_RECORD = new Set<(Node | Step)['kind']>([
  'pipeValue',
  'pipeList',
  'records',
  'out',
  'key',
  'setCount',
  'previous',
]);

/** Whether its value can differ from one record to the next by what it names. */
export function readsRecord({ root }: CheckedExpression): boolean {
  const isOwn = (value: InternalValue | undefined): boolean => value !== undefined && !value.volatile;
  const isOfRecord = (node: Node | Step): boolean =>
    OF_A_RECORD.has(node.kind) || ('internal' in node && isOwn(internalValue(node.internal)));
  return nodesOf(root).some(isOfRecord) || variablesRead(root).length > 0;
}

const HARMLESS = new Set<(Node | Step)['kind']>([
  ...(['literal', 'pipeValue', 'candidate', 'out', 'key', 'setCount', 'internal', 'variable', 'previous'] as const),
  ...(['comparison', 'and', 'or', 'not', 'join'] as const),
]);

/** False only where no record's values could make it fail. */
export function canFail({ root }: CheckedExpression): boolean {
  return nodesOf(root).some(({ kind }) => !HARMLESS.has(kind));
}

/** The values that it reads from its record, each written as an expression: `in.Qty`, `_out.Net`, `$rate`. */
export function inputsOf({ root }: CheckedExpression, scope: Scope): string[] {
  return [...new Set(nodesOf(root).flatMap((node) => written(node, scope) ?? []))];
}

function written(node: Node | Step, { pipes, out, variables }: Scope): string | undefined {
  if ('site' in node && node.site !== undefined) return undefined;
  if (node.kind === 'internal' && !node.internal.includes('.') && node.internal !== '_fieldName') return node.internal;
  if ('sources' in node) {
    const pipe = pipes.find(({ id }) => id === node.sources[0]?.pipeId);
    const attribute = pipe?.attributes.find(({ id }) => id === node.sources[0]?.attributeId);
    if (!pipe || !attribute) return undefined;
    const isCurrent = node.kind === 'pipeValue' && pipe.gives === 'list';
    return attributeReference(isCurrent ? '_current' : node.sources.length > 1 ? '_this' : pipe.name, attribute.name);
  }
  if (node.kind === 'records') {
    const pipe = node.pipeIds.length === 1 ? pipes.find(({ id }) => id === node.pipeIds[0]) : undefined;
    return `countElements(${pipe?.name ?? '_this'})`;
  }
  if (node.kind === 'out') {
    const attribute = out?.earlier.find(({ id }) => id === node.attributeId);
    return attribute && attributeReference('_out', attribute.name);
  }
  if (node.kind === 'key') return `_key[${node.position}]`;
  if (node.kind === 'setCount') return '_count';
  return (node.kind === 'variable' || node.kind === 'listVariable') && node.key.startsWith('$')
    ? variables?.[node.key]?.name
    : undefined;
}
