import { nodesOf, variablesRead, type CheckedExpression } from '../../expression/index.js';
import { withLookups, type CheckedTable } from '../analysis/checked-table.js';

/** Whether an expression's value comes from `random()` or a sequence, even by way of attributes, variables and look-ups. */
export function isDrawn(checked: CheckedTable, expression: CheckedExpression): boolean {
  const owned = [...checked.expressions];
  const reached = new Set([expression]);
  for (const each of reached) {
    const nodes = nodesOf(each.root);
    if (each.sequenceIds.length > 0 || nodes.some((node) => node.kind === 'call' && node.name === 'random'))
      return true;
    const attributeIds = nodes.flatMap((node) =>
      node.kind === 'out' || node.kind === 'previous' ? node.attributeId : [],
    );
    const internals = nodes.flatMap((node) => (node.kind === 'internal' ? node.internal : []));
    const variables = variablesRead(each.root);
    for (const [owner, other] of owned) {
      const isRead =
        typeof owner === 'string'
          ? internals.some((name) => name === `_${owner}`)
          : 'id' in owner && attributeIds.includes(owner.id);
      if (isRead || other.events.some((event) => 'assigns' in event && variables.includes(event.assigns)))
        reached.add(other);
    }
    for (const lookup of withLookups(checked, [each])) reached.add(lookup);
  }
  return false;
}
