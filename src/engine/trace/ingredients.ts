import { byId } from '../model.js';
import type { Findings } from './findings.js';
import type { Label } from './labels.js';
import type { Replayed } from './replay.js';
import type { Ingredient, Inputs, TracedRecord } from './step.js';
import { valueOf } from './stored-records.js';

const VALUES_LISTED = 8;

/** The values that went into a record's attribute. Without a `confirmed` replay, only the record's own are known. */
export function ingredientsOf(
  { traits, labels }: Findings,
  record: TracedRecord,
  confirmed: Replayed | undefined,
  inputs: readonly Inputs[],
): Ingredient[] {
  const computed = labels.filter(({ column }) => !column);

  const ingredientOf = (each: Label): Ingredient | undefined => {
    const { label, attributeId, column, expression } = each;
    const text = traits.isUnrepeatable(expression) ? undefined : confirmed?.labels[computed.indexOf(each)];
    if (attributeId !== undefined) {
      const stored = byId(traits.table.attributes, attributeId).local ? undefined : valueOf(record, attributeId);
      const value = text === undefined ? stored : text;
      return value === undefined ? undefined : { label, attributeId, text: value };
    }
    const pipeIds = column ? [column.pipeId] : expression.pipeIds;
    const read = inputs.filter(({ pipeId }) => pipeIds.includes(pipeId));
    if (!confirmed || read.some(({ total }) => total === null)) return undefined;
    // Where values are carried by key, the inputs span several sets.
    if (column)
      return traits.linksAcrossSets.length > 0 ? undefined : read[0] && listOf(label, column.attributeId, read[0]);
    // A look-up that the record did not reach would give here what never went in.
    const isUnreached = read.some(({ isLookup, total }) => isLookup && total === 0) && text !== null && text !== '0';
    return text === undefined || isUnreached ? undefined : { label, text };
  };

  return [...new Map(labels.flatMap((each) => ingredientOf(each) ?? []).map((each) => [each.label, each])).values()];
}

function listOf(label: string, attributeId: number, { records, total, offset }: Inputs): Ingredient {
  const count = total ?? 0;
  const values = records.slice(0, offset > 0 ? 0 : VALUES_LISTED).map((each) => valueOf(each, attributeId) ?? 'null');
  const listed = [...values, ...(values.length < count ? ['…'] : [])].join(', ');
  return { label, count, text: values.length > 0 ? listed : null };
}
