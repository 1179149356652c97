import { AGGREGATES } from '../engine/analysis/aggregates.js';
import { readableAttributes, type Attribute, type Model, type Table } from '../engine/model.js';
import type { ColumnSource } from '../engine/reading/screen.js';
import { linksFrom } from '../engine/relations/links.js';
import { isNumber } from '../platform/value-type.js';

/** The attribute that a row of a sort order or of a view means, or why it cannot be read. */
export function attributeOf(
  model: Model,
  table: Table,
  source: ColumnSource,
): Attribute | { readonly message: string } {
  const { attributeId, relationshipId, aggregate } = source;
  const owner =
    relationshipId == null ? table : linksFrom(model, table).find(({ id }) => id === relationshipId)?.target;
  if (!owner) {
    const name = table.relationships?.find(({ id }) => id === relationshipId)?.name;
    return { message: `The relationship ${name} has an error, so nothing can be read through it.` };
  }
  const attribute = readableAttributes(owner).find(({ id }) => id === attributeId);
  if (!attribute) return { message: `One of the attributes is not stored in ${owner.name}.` };
  if (aggregate && AGGREGATES[aggregate].needsNumber && !isNumber(attribute.type))
    return { message: `${attribute.name} is not a number, so it has no ${aggregate}.` };
  return attribute;
}
