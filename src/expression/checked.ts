import type { ScalarType, ValueType } from '../platform/value-type.js';
import type { ArithmeticOperator, ComparisonOperator } from './parse/syntax.js';
import type { PipeAttribute } from './scope.js';
import type { Type } from './types.js';

/** What an expression's value is wanted for. */
export type Use =
  { readonly as: 'attribute'; readonly type: ValueType } | { readonly as: 'condition' } | { readonly as: 'value' };

export interface CheckedExpression {
  /** The type of the SQL that is emitted: for an attribute, the attribute's. */
  readonly type: ScalarType | 'null';
  readonly pipeIds: readonly number[];
  readonly use: Use;
  readonly root: ValueNode;
}

type Tagged<Kind extends string, Fields = unknown> = Readonly<{ kind: Kind; type: Type } & Fields>;

export type CallNode = Tagged<'call', { name: string; args: readonly Node[] }>;
export type ArithmeticNode = Tagged<'arithmetic', { operator: ArithmeticOperator; left: ValueNode; right: ValueNode }>;
export type ComparisonNode = Tagged<'comparison', { operator: ComparisonOperator; left: ValueNode; right: ValueNode }>;

/** A call that gives one of its arguments. Their types may differ: each is converted where the value is used. */
export interface ChoiceNode {
  readonly kind: 'choice';
  readonly name: string;
  readonly args: readonly Node[];
  readonly types: readonly Type[];
}

export type ValueNode =
  | Tagged<'literal', { text: string | null }>
  | Tagged<'pipeValue' | 'onlyValue', { sources: readonly PipeAttribute[] }>
  | Tagged<'out', { attributeId: number }>
  | Tagged<'key', { position: number }>
  | Tagged<'setCount'>
  | Tagged<'element', { list: ListNode; position: ValueNode }>
  | Tagged<'negate' | 'not', { operand: ValueNode }>
  | Tagged<'join' | 'and' | 'or', { left: ValueNode; right: ValueNode }>
  | ArithmeticNode
  | ComparisonNode
  | CallNode
  | ChoiceNode;

/** A list's type is that of its elements. */
export type ListNode =
  | Tagged<'pipeList', { sources: readonly PipeAttribute[] }>
  | Tagged<'items', { items: readonly ValueNode[] }>
  | Tagged<'listOfOne', { value: ValueNode }>
  | Tagged<'listChoice', { name: string; args: readonly Node[] }>;

export type RecordsNode = Tagged<'records', { pipeIds: readonly number[] }>;

export type Node = ValueNode | ListNode | RecordsNode;

const LIST_KINDS: Record<ListNode['kind'], true> = { pipeList: true, items: true, listOfOne: true, listChoice: true };

export function isList(node: Node): node is ListNode {
  return node.kind in LIST_KINDS;
}

export function literalOf(node: Node): string | null | undefined {
  return node.kind === 'literal' ? node.text : undefined;
}

/** Every type that the node's value can have. */
export function typesOf(node: Node): readonly Type[] {
  return node.kind === 'choice' ? node.types : [node.type];
}
