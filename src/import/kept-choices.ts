import type { Table } from '../engine/model.js';
import { looseKey } from '../formats/columns.js';
import type { ColumnChoice, KeptOptions } from '../formats/read-options.js';
import type { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';

/** Attributes are kept by id, so that renaming one does not lose its column. */
interface StoredChoices {
  readonly options: Omit<KeptOptions, 'columns'>;
  readonly columns: readonly { readonly header: string; readonly attributeId: number | null }[];
  readonly keyIds: readonly number[];
  readonly newestAttributeId: number;
}

export interface KeptChoices {
  readonly options: KeptOptions;
  /** The attributes by which the last file updated the table. The portal proposes them; a command must name them. */
  readonly keyIds: readonly number[];
}

export async function keptChoices(db: Database, table: Table): Promise<KeptChoices | undefined> {
  const [row] = await db.rows<{ choices: StoredChoices }>(
    sql`select choices from millrace.import_choices where table_id = ${table.id}`,
  );
  if (!row) return undefined;
  const { options, columns, keyIds, newestAttributeId } = row.choices;
  const newer = new Set(table.attributes.filter(({ id }) => id > newestAttributeId).map(({ name }) => looseKey(name)));
  const named = columns.flatMap(({ header, attributeId }): ColumnChoice[] => {
    // A column that was left out is wanted once the table has gained an attribute for it.
    if (attributeId === null) return newer.has(looseKey(header)) ? [] : [{ header, name: null }];
    return table.attributes.filter(({ id }) => id === attributeId).map(({ name }) => ({ header, name }));
  });
  return { options: { ...options, columns: named }, keyIds };
}

export async function keepChoices(db: Database, table: Table, { options, keyIds }: KeptChoices): Promise<void> {
  const { columns = [], ...others } = options;
  const ids = new Map(table.attributes.map(({ id, name }) => [name, id]));
  const choices: StoredChoices = {
    options: others,
    columns: columns.flatMap(({ header, name }) => {
      const attributeId = name === null ? null : ids.get(name?.trim() ?? '');
      return attributeId === undefined ? [] : { header, attributeId };
    }),
    keyIds,
    newestAttributeId: Math.max(0, ...ids.values()),
  };
  await db.execute(sql`
    insert into millrace.import_choices values (${table.id}, ${JSON.stringify(choices)})
    on conflict (table_id) do update set choices = excluded.choices`);
}
