import type { Model, Table } from '../engine/model.js';
import { linkOf, linksTo } from '../engine/relations/links.js';

/** Where a foreign key's search box finds its offers. Undefined for any other attribute. */
export function targetsAddress(model: Model, table: Table, attributeId: number): string | undefined {
  return linkOf(model, table, attributeId) && `/tables/${table.id}/attributes/${attributeId}/targets`;
}

/** For the partial `relationship/related`. Undefined where no table refers to this one. */
export function relatedAddress(model: Model, table: Table, uid: number | string): string | undefined {
  return linksTo(model, table).length > 0 ? `/tables/${table.id}/records/${uid}/related` : undefined;
}
