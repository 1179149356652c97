import { attributeReference, checkExpression, inputsOf, nodesOf } from '../../expression/index.js';
import type { CheckedExpression } from '../../expression/index.js';
import { carriedIn } from '../analysis/carried.js';
import { passedAttributes } from '../analysis/pipe-attributes.js';
import { isPulled, type Attribute } from '../model.js';
import type { PastInput } from './past-run.js';
import type { Traits } from './traits.js';

const MOST_LABELS = 60;

/** Something that an attribute's expression names. */
export interface Label {
  readonly label: string;
  readonly expression: CheckedExpression;
  /** For `_out.x`. */
  readonly attributeId?: number;
  /** A pull pipe's list may be huge, so it is not computed: it is a column of the input records. */
  readonly column?: { readonly pipeId: number; readonly attributeId: number };
}

/** Those whose values can be had again. */
export function labelsOf(traits: Traits, inputs: readonly PastInput[], attribute: Attribute): Label[] {
  const { checked, table } = traits;
  const [own, scope] = [checked.expressions.get(attribute), checked.scopes.get(attribute)];
  if (!own || !scope) return [];
  const carried = nodesOf(own.root).flatMap((node) => {
    const read = node.kind === 'previous' && table.attributes.find(({ id }) => id === node.attributeId);
    return read ? attributeReference(node.of, read.name) : [];
  });
  // A fold hands on its variables only as its last attribute leaves them.
  const isFolded = carriedIn(checked).spans.some(({ steps }) =>
    steps.slice(1).some(({ owner }) => owner === attribute),
  );
  const assigned = own.events.flatMap((event) => ('assigns' in event ? event.assigns : []));
  return [...new Set([...inputsOf(own, scope), ...carried])].slice(0, MOST_LABELS).flatMap((label): Label[] => {
    const { expression } = checkExpression(label, scope, { as: 'any' });
    if (!expression || (label.startsWith('$') && (isFolded || assigned.includes(label.toLowerCase())))) return [];
    const nodes = nodesOf(expression.root);
    const out = nodes.find((node) => node.kind === 'out');
    if (out) return [{ label, expression, attributeId: out.attributeId }];
    if (traits.isUnrepeatable(expression)) return [];
    const sources = nodes.find((node) => node.kind === 'pipeList')?.sources ?? [];
    const lists = sources.flatMap(({ pipeId, attributeId }) => {
      const input = inputs.find(({ pipe }) => pipe.id === pipeId && isPulled(pipe) && pipe.aggregates.length === 0);
      const passed = input && passedAttributes(input.pipe, input.attributes).find(({ id }) => id === attributeId);
      if (!passed) return [];
      const column = { pipeId, attributeId: passed.columnId };
      return { label: attributeReference(input.pipe.name, passed.name), expression, column };
    });
    return lists.length > 0 ? lists : [{ label, expression }];
  });
}

/** The attributes of a pipe's source that what is traced depends on. */
export function attributesRead({ nodes }: Pick<Traits, 'nodes'>, { pipe, attributes }: PastInput): number[] {
  const passed = passedAttributes(pipe, attributes);
  const sources = nodes.flatMap((node) => ('sources' in node ? node.sources : []));
  const keys = nodes.flatMap((node) =>
    node.kind === 'key' && isPulled(pipe) ? (pipe.group[node.position - 1] ?? []) : [],
  );
  const read = sources.flatMap(({ pipeId, attributeId }) => {
    const found = pipeId === pipe.id ? passed.find(({ id }) => id === attributeId) : undefined;
    return (found && found.columnId < 0 ? pipe.aggregates[-1 - found.columnId]?.attributeId : found?.columnId) ?? [];
  });
  return [...new Set([...read, ...keys])];
}
