import { sql, type Sql } from '../../platform/sql.js';
import { isList, literalOf, typesOf, type ListNode, type Node, type ValueNode } from '../checked.js';
import type { Call } from '../functions/definition.js';
import { findFunction } from '../functions/table.js';
import { numberType, sqlType, type Type } from '../types.js';
import { add, arithmetic } from './arithmetic.js';
import { comparison } from './comparison.js';
import type { Emitter } from './emitter.js';
import { arrayList, boundList, element, itemList, listOfOne, type List } from './list.js';
import { constant, derived, nullOf, orElse, truth, type Value } from './value.js';

/** A choice gives the `wanted` type, by converting each branch. Any other node gives its own. */
export function emitValue(emitter: Emitter, node: ValueNode, wanted: Type): Value {
  const { bindings } = emitter;
  switch (node.kind) {
    case 'literal':
      return node.text === null ? nullOf(wanted) : constant(node.text, node.type);
    case 'pipeValue':
      return column(bindings.value(node.sources), node.type);
    case 'onlyValue':
      return column(bindings.list(node.sources).only(), node.type);
    case 'key':
      return column(bindings.key(node.position), node.type);
    case 'out':
      return { sql: sql`(${bindings.out(node.attributeId)})`, type: node.type };
    case 'setCount':
      return count(bindings.setCount());
    case 'element': {
      const list = emitter.list(node.list);
      return element(list, emitter.value(node.position, numberType(...typesOf(node.position))).sql);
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
    case 'join': {
      const text = (side: ValueNode): Sql => orElse(emitter.value(side, 'string'), constant('', 'string')).sql;
      return { sql: sql`(${text(node.left)} || ${text(node.right)})`, type: 'string', neverNull: true };
    }
    case 'arithmetic':
      return arithmetic(emitter, node);
    case 'comparison':
      return comparison(emitter, node);
    case 'call':
      return emitCall(emitter, node.name, node.args, node.type);
    case 'choice':
      return emitCall(emitter, node.name, node.args, wanted);
  }
}

export function emitList(emitter: Emitter, node: ListNode): List {
  switch (node.kind) {
    case 'pipeList':
      return boundList(emitter.bindings.list(node.sources), node.type);
    case 'items':
      return itemList(
        node.items.map((item) => emitter.value(item, node.type)),
        node.type,
      );
    case 'listOfOne':
      return listOfOne(emitter.value(node.value, node.type));
    case 'listChoice': {
      const array = emitter.share(emitCall(emitter, node.name, node.args, node.type, true));
      return arrayList(() => array.sql, node.type);
    }
  }
}

function column(value: Sql, type: Type): Value {
  return { sql: sql`(${value})`, type, varies: true };
}

function count(value: Sql): Value {
  return { sql: sql`(${value})::bigint`, type: 'integer', neverNull: true };
}

function emitCall(emitter: Emitter, name: string, args: readonly Node[], type: Type, givesArray = false): Value {
  const fault = (): never => {
    throw new Error(`The SQL of ${name} disagrees with its parameters`);
  };
  const valueAt = (index: number): ValueNode => {
    const node = args[index];
    return node && !isList(node) && node.kind !== 'records' ? node : fault();
  };
  const listAt = (index: number): ListNode => {
    const node = args[index];
    return node && isList(node) ? node : fault();
  };
  const call: Call = {
    emitter,
    type,
    types: args.map(typesOf),
    literals: args.map(literalOf),
    value: (index, as) => emitter.value(valueAt(index), as),
    condition: (index) => emitter.condition(valueAt(index)),
    list: (index) => emitter.list(listAt(index)),
    count: (index) => {
      const node = args[index];
      if (node?.kind !== 'records') return count(call.list(index).count());
      const terms = node.pipeIds.map((id) => ({ value: count(emitter.bindings.recordCount(id)) }));
      return add(emitter, terms, 'integer');
    },
    branch: (index) => (branch) => {
      if (!givesArray) return index < args.length ? branch.value(valueAt(index), type) : nullOf(type);
      const array = index < args.length ? branch.list(listAt(index)).array() : sql`null`;
      return { sql: sql`(${array})::${sqlType(type)}[]`, type };
    },
  };
  const definition = findFunction(name);
  return definition && 'sql' in definition ? definition.sql(call) : fault();
}
