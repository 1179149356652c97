import type { Finding, Model, Table } from '../model.js';

/** What is wrong with the fields that govern manual changes. */
export function checkChanges(_model: Model, table: Table): Finding[] {
  const hasKey = table.attributes.some(({ primaryKey }) => primaryKey);
  return table.attributes
    .filter(({ kept }) => kept && !hasKey)
    .map(({ id }) => ({
      objectId: id,
      property: 'kept',
      message: 'A Kept attribute needs the table to have a primary key.',
    }));
}
