import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { storedAttributes, tableOf, type Attribute, type Model, type Pipe, type Table } from '../model.js';

/**
 * Stores the table's definition as it stands, with the names that its expressions use, and gives its version's id.
 * Definitions that would compute the same share a version.
 */
export async function definitionId(db: Database, model: Model, table: Table): Promise<number> {
  const { type, defaultDataRange, outputFilter } = table;
  const attributes = table.attributes.map(attributePart);
  const pipes = table.pipes.map((pipe) => ({
    ...pipePart(pipe),
    attributes: storedAttributes(tableOf(model, pipe.sourceId)).map(({ id, name, type }) => ({ id, name, type })),
  }));
  const content = JSON.stringify({ type, defaultDataRange, outputFilter, attributes, pipes });
  const { id } = await db.row<{ id: number }>(sql`
    insert into millrace.definition (table_id, digest, content)
    select ${table.id}, sha256(convert_to(content::text, 'UTF8')), content from (select ${content}::jsonb as content) given
    on conflict (table_id, digest) do update set table_id = excluded.table_id returning id`);
  return id;
}

function attributePart(attribute: Attribute): Attribute {
  const {
    id,
    name,
    type,
    length,
    precision,
    significantFigures,
    decimalPlaces,
    expression,
    primaryKey,
    local = false,
  } = attribute;
  return { id, name, type, length, precision, significantFigures, decimalPlaces, expression, primaryKey, local };
}

function pipePart({ id, name, type, sourceId, dataToRead, filter, group, sort, mandatory, index }: Pipe): Pipe {
  return { id, name, type, sourceId, dataToRead, filter, group, sort, mandatory, index };
}
