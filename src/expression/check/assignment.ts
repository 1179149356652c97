import { nameKey } from '../../platform/names.js';
import { isList, typesOf, type ListNode, type ValueNode } from '../checked.js';
import { joinTypes } from '../types.js';
import type { VariableType } from '../variables.js';
import type { Checker, Shape } from './checker.js';
import { NULL } from './literals.js';
import { after, isPiped } from './shapes.js';

export function checkVariable(checker: Checker, name: string): ValueNode | ListNode {
  const key = nameKey(name);
  const { type, shape } = checker.flow.variables[key] ?? { type: 'null', shape: 'value' };
  return shape === 'value'
    ? { kind: 'variable', type, key }
    : { kind: 'listVariable', type, key, isPiped: shape === 'piped' };
}

export function assigned(
  checker: Checker,
  name: string,
  value: ValueNode | ListNode,
  wanted: Shape,
): ValueNode | ListNode {
  const shape: VariableType['shape'] = isPiped(value) ? 'piped' : isList(value) ? 'list' : 'value';
  checker.flow.assign({ name, type: joinTypes(typesOf(value)), shape });
  const result = wanted === 'nothing' ? NULL : checkVariable(checker, name);
  return after([{ kind: 'assign', key: nameKey(name), value }], result);
}
