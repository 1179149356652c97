import Handlebars from 'handlebars';
import type { Attribute, Model, Table } from '../engine/model.js';
import { shown } from '../engine/reading/shown.js';
import { linksFrom } from '../engine/relations/links.js';
import { displayNames } from '../engine/relations/targets.js';
import type { Context } from '../platform/context.js';
import type { TextRow } from '../platform/database/database.js';

const escape = Handlebars.escapeExpression;

/** Writes a whole cell of the grid. */
export type KeyCell = (value: string) => string;

/** The grid's cells for the foreign keys, by column. The first thing in each is its key, to copy or edit. */
export async function keyCells(
  context: Context,
  model: Model,
  table: Table,
  attributes: readonly Attribute[],
  records: readonly { readonly values: TextRow }[],
): Promise<(KeyCell | null)[]> {
  const cells = attributes.map((): KeyCell | null => null);
  for (const link of linksFrom(model, table)) {
    const at = attributes.findIndex(({ id }) => id === link.foreignKey.id);
    // Its stored type lags the definition's while it is being published.
    if (attributes[at]?.type !== link.foreignKey.type) continue;
    const targets = await displayNames(
      context,
      model,
      link,
      records.map(({ values }) => values[at]),
    );
    cells[at] = (value): string => {
      const [key, target] = [escape(shown(link.foreignKey, value, model.system.timeZone) ?? ''), targets.get(value)];
      const [targetName, keyName] = [escape(link.target.name), escape(link.key.name)];
      if (!target)
        return `<td class="key-cell dangling" title="${targetName} has no record with this ${keyName}">${key}</td>`;
      const name = `<a href="/tables/${link.target.id}/records/${target.uid}" tabindex="-1">${escape(target.name)}</a>`;
      return `<td class="key-cell" title="${keyName} ${key}"><span hidden>${key}</span>${name}</td>`;
    };
  }
  return cells;
}
