import { nodesOf, variablesRead, type CheckedExpression } from '../../expression/index.js';
import { withLookups, type CheckedTable } from './checked-table.js';

/** The expression, and those of its table that its value may come from: by attributes, variables, multipliers or look-ups. */
export function withDependencies(checked: CheckedTable, expression: CheckedExpression): CheckedExpression[] {
  const reached = new Set([expression]);
  for (const each of reached) {
    const nodes = nodesOf(each.root);
    const attributeIds = nodes.flatMap((node) =>
      node.kind === 'out' || node.kind === 'previous' ? node.attributeId : [],
    );
    const internals: string[] = nodes.flatMap((node) => (node.kind === 'internal' ? node.internal : []));
    const variables = variablesRead(each.root);
    for (const [owner, other] of checked.expressions) {
      const isRead =
        typeof owner === 'string' ? internals.includes(`_${owner}`) : 'id' in owner && attributeIds.includes(owner.id);
      if (isRead || other.events.some((event) => 'assigns' in event && variables.includes(event.assigns)))
        reached.add(other);
    }
    for (const lookup of withLookups(checked, [each])) reached.add(lookup);
  }
  return [...reached];
}
