import type { Node, Step } from './checked.js';

/** The nodes directly inside one. Nodes are plain data, in which nothing else has a `kind`. */
export function childrenOf(node: Node | Step): (Node | Step)[] {
  return Object.values(node)
    .flat()
    .filter((part): part is Node | Step => typeof part === 'object' && part !== null && 'kind' in part);
}

export function nodesOf(node: Node | Step): (Node | Step)[] {
  return [node, ...childrenOf(node).flatMap(nodesOf)];
}

/** The key of a variable for each place that reads it, apart from a loop's own variable inside that loop. */
export function variablesRead(node: Node | Step): string[] {
  if (node.kind === 'variable' || node.kind === 'listVariable') return [node.key];
  if (node.kind === 'cache')
    return childrenOf(node)
      .flatMap(variablesRead)
      .filter((key) => key !== node.variable);
  if (node.kind !== 'loop') return childrenOf(node).flatMap(variablesRead);
  const inside = [...node.steps, node.last].flatMap(variablesRead).filter((key) => key !== node.key);
  return [...variablesRead(node.list), ...inside];
}
