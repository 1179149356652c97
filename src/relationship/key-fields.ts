import type { Model, Table } from '../engine/model.js';
import { linksFrom } from '../engine/relations/links.js';
import { displayNames } from '../engine/relations/targets.js';
import { parseValue } from '../formats/parse-value.js';
import type { Context } from '../platform/context.js';
import { may } from '../platform/permissions.js';
import { targetsAddress } from './addresses.js';

export { relatedAddress } from './addresses.js';

/** What the partial `relationship/key-field` needs. */
export interface KeyField {
  readonly targets: string | undefined;
  readonly targetName: string;
  readonly keyName: string;
  /** Of the record that the value names, if it names one. */
  readonly name?: string;
  readonly address?: string;
}

/** By attribute, for the table's foreign keys. `values` are as they are shown or were typed. */
export async function keyFields(
  context: Context,
  model: Model,
  table: Table,
  values: ReadonlyMap<number, string | null | undefined>,
): Promise<Map<number, KeyField>> {
  const fields = new Map<number, KeyField>();
  for (const link of linksFrom(model, table).filter(({ target }) => may(context.actor, 'view', target))) {
    const { foreignKey, target, key } = link;
    const text = values.get(foreignKey.id);
    const parsed = text ? parseValue(text, foreignKey, model.system.timeZone) : undefined;
    const [found] =
      parsed && 'value' in parsed ? (await displayNames(context, model, link, [parsed.value])).values() : [];
    fields.set(foreignKey.id, {
      targets: targetsAddress(model, table, foreignKey.id),
      targetName: target.name,
      keyName: key.name,
      name: found?.name,
      address: found && `/tables/${target.id}/records/${found.uid}`,
    });
  }
  return fields;
}
