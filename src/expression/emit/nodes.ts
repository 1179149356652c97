import { sql, type Sql } from '../../platform/sql.js';
import { isList, literalOf, typesOf, type ListNode, type Step, type ValueNode } from '../checked.js';
import { joinTypes, numberType, type Type } from '../types.js';
import { arithmetic } from './arithmetic.js';
import { emitCache } from './cache.js';
import { emitCall } from './call.js';
import { comparison } from './comparison.js';
import type { Emitter } from './emitter.js';
import { needed, runningSum } from './fold.js';
import { givenList } from './given-list.js';
import { arrayList, element, elementAt, itemList, listOfOne, only, taggedList, type List } from './list.js';
import { emitLoop } from './loop.js';
import { foundBy, pipeList, pipeValue } from './pipes.js';
import { rangeList } from './range.js';
import { sequenceValue } from './sequence.js';
import { constant, countValue, derived, nullOf, truth, type Value } from './value.js';
import { packed, type Held } from './variables.js';

/** A choice gives the `wanted` type, by converting each branch. Any other node gives its own. */
export function emitValue(emitter: Emitter, node: ValueNode, wanted: Type): Value {
  switch (node.kind) {
    case 'literal':
      return node.text === null ? nullOf(wanted) : constant(node.text, node.type);
    case 'pipeValue':
      return pipeValue(emitter, node, node.type);
    case 'candidate': {
      const value = column(needed(emitter.bindings.candidate)(node.attributeId), node.type);
      return emitter.pass?.routine.bring(value) ?? value;
    }
    case 'previous':
      return (
        emitter.held(`previous ${node.attributeId}`) ??
        emitter.bound(({ carrying }) => column(needed(carrying).previous(node.attributeId, node.of), node.type))
      );
    case 'runningSum':
      return runningSum(emitter, node.operand, node.type, node.of);
    case 'cache':
      return emitCache(emitter, node);
    case 'key':
      return emitter.bound((bindings) => column(bindings.key(node.position), node.type));
    case 'out':
      return (
        emitter.held(`out ${node.attributeId}`) ??
        emitter.bound((bindings) => ({ sql: sql`(${bindings.out(node.attributeId)})`, type: node.type }))
      );
    case 'internal':
      return emitter.bound((bindings) => ({ sql: sql`(${bindings.internal(node.internal)})`, type: node.type }));
    case 'setCount':
      return emitter.bound((bindings) => countValue(bindings.setCount()));
    case 'variable':
      return packed(emitter.variables.read(node.key, { type: node.type, shape: 'value' }, emitter));
    case 'sequence':
      return sequenceValue(emitter, node.sequenceId, node.draws);
    case 'steps':
      emitter.perform(node.steps);
      return emitter.value(node.last, wanted);
    case 'only':
      return only(emitter.sharedList(emitter.list(node.list)));
    case 'tagged':
      return taggedList(emitter.list(node.list));
    case 'converted':
      return emitter.value(node.operand, node.type);
    case 'element': {
      const list = emitter.list(node.list);
      const written = literalOf(node.position) ?? '';
      if (list.piped?.pick && /^\d{1,9}$/.test(written)) return elementAt(list, Number(written));
      const position = emitter.value(node.position, numberType(...typesOf(node.position))).sql;
      // A window computes its arguments for every record.
      return element(list, list.piped?.at ? emitter.guarded(position) : position);
    }
    case 'negate': {
      const operand = emitter.unfolded(emitter.value(node.operand, node.type));
      return derived(sql`(- ${operand.sql})`, node.type, operand);
    }
    case 'not':
      return truth(sql`(not ${emitter.condition(node.operand).sql})`);
    case 'and':
    case 'or': {
      // SQL's own AND and OR may take their operands in either order.
      const right = (branch: Emitter): Value => branch.condition(node.right);
      const settled = (): Value => truth(sql`${node.kind === 'or'}`);
      const left = emitter.condition(node.left);
      return node.kind === 'and' ? emitter.choose(left, right, settled) : emitter.choose(left, settled, right);
    }
    case 'join':
      return { sql: sql`(${emitter.text(node.left)} || ${emitter.text(node.right)})`, type: 'string', neverNull: true };
    case 'joinOrAdd': {
      const [left, right] = [emitter.value(node.left, 'any'), emitter.value(node.right, 'any')];
      return { sql: sql`millrace.tagged_plus(${left.sql}, ${right.sql})`, type: 'any' };
    }
    case 'arithmetic':
      return arithmetic(emitter, node);
    case 'comparison':
      return comparison(emitter, node);
    case 'call':
      return emitCall(emitter, node, node.type);
    case 'choice':
      return emitCall(emitter, node, wanted);
  }
}

export function emitList(emitter: Emitter, node: ListNode): List {
  const { type } = node;
  switch (node.kind) {
    case 'pipeList':
      return pipeList(emitter, node, type);
    case 'internalList':
      return arrayList(
        () =>
          emitter.bound((bindings) => ({ sql: sql`(${bindings.internal(node.internal)})`, type, isArray: true })).sql,
        type,
      );
    case 'givenList':
      return emitter.brought(givenList(emitter.bindings.internal(node.internal), type, node.label));
    case 'items':
      return itemList(
        node.items.map((item) => emitter.value(item, type)),
        type,
      );
    case 'listOfOne':
      return listOfOne(emitter.share(emitter.value(node.value, type)));
    case 'listChoice':
    case 'listCall': {
      const array = emitter.share(emitCall(emitter, node, type, true));
      return arrayList(() => array.sql, type);
    }
    case 'listVariable': {
      const held = emitter.variables.read(node.key, { type, shape: 'list' }, emitter);
      return 'sql' in held ? listOfOne(held) : held;
    }
    case 'listSteps':
      emitter.perform(node.steps);
      return emitter.list(node.last);
    case 'range':
      return rangeList(emitter, node);
    case 'loop':
      return emitLoop(emitter, node);
  }
}

export function emitStep(emitter: Emitter, step: Step): void {
  if (step.kind === 'jump') emitter.pass?.jump(emitter, step.to);
  else if (step.kind === 'lookup') foundBy(emitter, step.pipeId, step.site, true);
  else if (step.kind !== 'assign') discard(emitter, step);
  else emitter.variables.assign(step.key, shared(emitter, emitEither(emitter, step.value)), emitter);
}

/** A step such as `toDate(in.Day)` is there to fail on bad input, and PostgreSQL would skip what nothing reads. */
function discard(emitter: Emitter, node: ValueNode | ListNode): void {
  const held = emitEither(emitter, node);
  if (!('sql' in held) || held.type === 'null' || node.kind === 'literal' || node.kind === 'variable') return;
  emitter.once({ sql: sql`millrace.log_message(null, ${held.sql}::text)`, type: 'null' });
}

function emitEither(emitter: Emitter, node: ValueNode | ListNode): Held {
  return isList(node) ? emitter.list(node) : emitter.value(node, joinTypes(typesOf(node)));
}

function shared(emitter: Emitter, held: Held): Held {
  return 'sql' in held ? emitter.share(held) : emitter.sharedList(held);
}

function column(value: Sql, type: Type): Value {
  return { sql: sql`(${value})`, type, varies: true };
}
