import type { ScalarType, ValueType } from '../platform/value-type.js';
import type { InternalName } from './internals.js';
import type { ArithmeticOperator, ComparisonOperator } from './parse/syntax.js';
import type { PipeAttribute } from './scope.js';
import type { Type } from './types.js';
import type { LookupSite, VariableTypes } from './variables.js';

export const MAX_RANGE = 10_000_000;

/** Stands for `_cache` or `_cacheRecord` by itself, as if every record had an attribute that is true. */
export const WHOLE_RECORD = -3;

/** What an expression's value is wanted for. `text` is as `+` joins it; `any` may be a list, and is tagged `jsonb`; `list` is an array. */
export type Use =
  | { readonly as: 'attribute'; readonly type: ValueType }
  | { readonly as: 'condition' | 'value' | 'text' | 'any' | 'list' };

/**
 * The assignment of a variable, by its key; or the use of a pipe, or with a `site` a call of `lookup`, with the
 * variables that the pipe's own expressions see.
 */
export type FlowEvent =
  | { readonly assigns: string }
  | {
      readonly pipeId: number;
      readonly site?: string;
      readonly variables: VariableTypes;
      /** It is in no branch and no loop. */
      readonly isCertain?: boolean;
    };

export interface CheckedExpression {
  /** The type of the SQL that is emitted: for an attribute, the attribute's. */
  readonly type: ScalarType | 'null';
  readonly pipeIds: readonly number[];
  readonly sequenceIds: readonly number[];
  /** The same data can give another value in another run. */
  readonly volatile: boolean;
  /** In the order in which they can happen. */
  readonly events: readonly FlowEvent[];
  /** As it leaves them. */
  readonly variables: VariableTypes;
  readonly use: Use;
  readonly root: ValueNode;
}

type Tagged<Kind extends string, Fields = unknown> = Readonly<{ kind: Kind; type: Type } & Fields>;

/** `hasEffects` where an argument assigns, jumps, logs or draws, so that each must be computed once and in order. */
export type Called = Readonly<{ name: string; args: readonly Node[]; hasEffects?: boolean }>;

export type CallNode = Tagged<'call', Called>;
export type ArithmeticNode = Tagged<'arithmetic', { operator: ArithmeticOperator; left: ValueNode; right: ValueNode }>;
export type ComparisonNode = Tagged<'comparison', { operator: ComparisonOperator; left: ValueNode; right: ValueNode }>;
/** `count` is known where both ends are written out. */
export type RangeNode = Tagged<'range', { first: ValueNode; last: ValueNode; count?: number }>;

/** A call that gives one of its arguments. Their types may differ: each is converted where the value is used. */
export interface ChoiceNode extends Called {
  readonly kind: 'choice';
  readonly types: readonly Type[];
}

/** Something done for its effect. A value or a list is computed and dropped. */
export type Step =
  | { readonly kind: 'assign'; readonly key: string; readonly value: ValueNode | ListNode }
  | { readonly kind: 'jump'; readonly to: 'break' | 'continue' }
  | ({ readonly kind: 'lookup' } & LookupSite)
  | ValueNode
  | ListNode;

export interface StepsNode {
  readonly kind: 'steps';
  readonly steps: readonly Step[];
  readonly last: ValueNode;
}

export interface LoopNode {
  readonly kind: 'loop';
  readonly type: Type;
  /** The variable that holds each of the list's values in turn. */
  readonly key: string;
  readonly list: ListNode;
  readonly steps: readonly Step[];
  readonly last: ValueNode;
  /** The variables that it assigns, in types that hold their values at the start of any pass. */
  readonly carried: VariableTypes;
  /** Whether the list that it gives is wanted. */
  readonly collects: boolean;
}

export interface CacheNode {
  readonly kind: 'cache';
  readonly type: Type;
  readonly key: ValueNode;
  /** The variable that stands for `_cacheValue`. */
  readonly variable: string;
  readonly steps: readonly Step[];
  /** Null where it only reads. */
  readonly last: ValueNode | null;
  /** The variables that it assigns. */
  readonly carried: VariableTypes;
  readonly isShared: boolean;
}

/** With a `site`, the records that this call of `lookup` gave. */
export type Sourced = Readonly<{ sources: readonly PipeAttribute[]; site?: string }>;

/** Which record is the previous one: the set's, or that with the same Key attributes. */
export type Chain = '_cache' | '_cacheRecord';

export type ValueNode =
  | Tagged<'literal', { text: string | null }>
  | Tagged<'pipeValue', Sourced>
  | Tagged<'candidate', { attributeId: number }>
  | Tagged<'previous', { attributeId: number; of: Chain }>
  | Tagged<'runningSum', { operand: ValueNode; of: Chain }>
  | CacheNode
  | Tagged<'out', { attributeId: number }>
  | Tagged<'key', { position: number }>
  | Tagged<'setCount'>
  | Tagged<'internal', { internal: InternalName }>
  | Tagged<'variable', { key: string }>
  | Tagged<'sequence', { sequenceId: number; draws: boolean }>
  | Tagged<'only' | 'tagged', { list: ListNode }>
  | Tagged<'element', { list: ListNode; position: ValueNode }>
  | Tagged<'negate' | 'not' | 'converted', { operand: ValueNode }>
  | Tagged<'join' | 'joinOrAdd' | 'and' | 'or', { left: ValueNode; right: ValueNode }>
  | ArithmeticNode
  | ComparisonNode
  | CallNode
  | ChoiceNode
  | StepsNode;

/** A list's type is that of its elements. */
export type ListNode =
  | Tagged<'pipeList', Sourced & { isPulled?: boolean }>
  | Tagged<'items', { items: readonly ValueNode[] }>
  | Tagged<'listOfOne', { value: ValueNode }>
  | Tagged<'listChoice', Called & { isPiped: boolean }>
  | Tagged<'listCall', Called>
  | Tagged<'internalList', { internal: InternalName }>
  /** What `Bindings.internal` gives for it is a query: see `givenList`. */
  | Tagged<'givenList', { internal: InternalName; label: string }>
  | Tagged<'listVariable', { key: string; isPiped: boolean }>
  | Tagged<'listSteps', { steps: readonly Step[]; last: ListNode }>
  | RangeNode
  | LoopNode;

export type RecordsNode = Tagged<'records', { pipeIds: readonly number[]; site?: string; steps?: readonly Step[] }>;

export type Node = ValueNode | ListNode | RecordsNode;

const LIST_KINDS: Record<ListNode['kind'], true> = {
  pipeList: true,
  items: true,
  listOfOne: true,
  listChoice: true,
  listCall: true,
  internalList: true,
  givenList: true,
  listVariable: true,
  listSteps: true,
  range: true,
  loop: true,
};

export function isList(node: Node): node is ListNode {
  return node.kind in LIST_KINDS;
}

/** Of the root of an expression that was checked as a `list`. */
export function listOf(root: ValueNode): ListNode {
  if (root.kind !== 'tagged') throw new Error('The expression was not checked as a list');
  return root.list;
}

export function literalOf(node: Node): string | null | undefined {
  return node.kind === 'literal' ? node.text : undefined;
}

/** Every type that the node's value can have. */
export function typesOf(node: Node): readonly Type[] {
  if (node.kind === 'steps') return typesOf(node.last);
  return node.kind === 'choice' ? node.types : [node.type];
}
