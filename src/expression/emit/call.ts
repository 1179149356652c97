import { sql } from '../../platform/sql.js';
import { isList, literalOf, typesOf, type Called, type ListNode, type ValueNode } from '../checked.js';
import { parameterAt, type Call } from '../functions/definition.js';
import { findFunction } from '../functions/table.js';
import { joinTypes, sqlType, type Type } from '../types.js';
import { add } from './arithmetic.js';
import { convert } from './conversion.js';
import type { Emitter } from './emitter.js';
import { arrayOf, convertList, type List } from './list.js';
import { recordCounts } from './pipes.js';
import { countValue, nullOf, orElse, truth, type Value } from './value.js';

/** With `givesArray`, the value is an array of `type`. */
export function emitCall(emitter: Emitter, { name, args, hasEffects }: Called, type: Type, givesArray = false): Value {
  const fault = (): never => {
    throw new Error(`The SQL of ${name} disagrees with its parameters`);
  };
  const entry = findFunction(name);
  const definition = entry && 'sql' in entry ? entry : fault();
  const valueAt = (index: number): ValueNode => {
    const node = args[index];
    return node && !isList(node) && node.kind !== 'records' ? node : fault();
  };
  const listAt = (index: number): ListNode => {
    const node = args[index];
    return node && isList(node) ? node : fault();
  };
  const [values, lists] = [new Map<number, Value>(), new Map<number, List>()];
  for (const [index, node] of hasEffects ? args.entries() : []) {
    if (node.kind === 'records' || parameterAt(definition, args.length, index)?.takes === 'branch') continue;
    if (isList(node)) lists.set(index, emitter.list(node));
    else values.set(index, emitter.value(node, joinTypes(typesOf(node))));
  }
  const call: Call = {
    emitter,
    type,
    givesArray,
    types: args.map(typesOf),
    literals: args.map(literalOf),
    value: (index, as) => {
      const ready = values.get(index);
      return ready ? convert(ready, as ?? ready.type) : emitter.value(valueAt(index), as);
    },
    condition: (index) => orElse(call.value(index, 'trueFalse'), truth(sql`false`)),
    list: (index) => lists.get(index) ?? emitter.list(listAt(index)),
    count: (index) => {
      const node = args[index];
      if (node?.kind !== 'records') return countValue(call.list(index).count());
      const terms = recordCounts(emitter, node).map((value) => ({ value }));
      return add(emitter, terms, 'integer');
    },
    branch: (index) => (branch) => {
      if (!givesArray) return index < args.length ? branch.value(valueAt(index), type) : nullOf(type);
      if (index >= args.length) return { sql: sql`null::${sqlType(type)}[]`, type, isArray: true };
      return arrayOf(convertList(branch.list(listAt(index)), type));
    },
  };
  const value = { ...definition.sql(call), isArray: givesArray };
  return definition.once ? emitter.once(value) : value;
}
