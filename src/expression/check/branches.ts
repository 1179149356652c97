import { isList, typesOf, type Called, type ListNode, type ValueNode } from '../checked.js';
import { joinTypes } from '../types.js';
import { asList, asTagged, isPiped } from './shapes.js';

/** A call that gives one of its branches. It is a list if they all are, or if a value stands in for a pipe's. */
export function choiceOf(call: Called, isBranch: (index: number) => boolean): ValueNode | ListNode {
  const given = call.args;
  const branches = given.filter((_, index) => isBranch(index));
  const lists = branches.filter(isList);
  const piped = lists.every(isPiped);
  const givesList =
    lists.length > 0 && (piped || branches.every((arg) => isList(arg) || joinTypes(typesOf(arg)) === 'null'));
  const shaped = givesList ? asList : asTagged;
  const args = given.map((arg, index) => (isBranch(index) && arg.kind !== 'records' ? shaped(arg) : arg));
  const types = [...new Set(args.filter((_, index) => isBranch(index)).flatMap(typesOf))];
  return givesList
    ? { kind: 'listChoice', type: joinTypes(types), ...call, args, isPiped: piped }
    : { kind: 'choice', types, ...call, args };
}
