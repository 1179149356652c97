import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import {
  enabledPipes,
  storedAttributes,
  tableOf,
  type Attribute,
  type Model,
  type Pipe,
  type Table,
} from '../model.js';
import { lockStoredTable } from '../storage/stored-table.js';

const OF_TABLE = [
  ...(['type', 'period', 'defaultDataRange', 'inputMultiplier', 'outputMultiplier', 'outputFilter'] as const),
  ...(['supersedePipeId', 'retireWhen', 'allowPartialSetProcessing', 'keyTolerances'] as const),
] satisfies (keyof Table)[];

const OF_ATTRIBUTE = [
  ...(['id', 'name', 'type', 'length', 'precision', 'significantFigures', 'decimalPlaces', 'expression'] as const),
  ...(['primaryKey', 'local', 'cached', 'key', 'kept'] as const),
] satisfies (keyof Attribute)[];

const OF_PIPE = [
  ...(['id', 'name', 'type', 'sourceId', 'attributes', 'dataToRead', 'includeHistory', 'filter', 'group'] as const),
  ...(['sort', 'maxPerGroup', 'aggregates', 'mandatory', 'multiplier', 'strategy', 'dataExpected', 'index'] as const),
  ...(['indexType', 'extractionFilter', 'onNoMatch'] as const),
] satisfies (keyof Pipe)[];

/** What decides a collector's records. The engine has no types for most of these. */
const OF_COLLECTOR = [
  ...['sourceType', 'directory', 'subDirectories', 'tag', 'filePattern', 'entryPattern', 'fileType', 'sheet', 'widths'],
  ...['headerRow', 'footerRows', 'recordPath', 'encoding', 'decimal', 'dateFormat', 'timeZone', 'datasourceId'],
  ...['statement', 'method', 'url', 'headers', 'bodyType', 'body', 'replyType', 'paging', 'nextPath'],
  ...['pagingParameter', 'startAt'],
] as (keyof Table)[];

/**
 * Stores the table's definition as it stands, with the names that its expressions use, and gives its version's id.
 * Definitions that would compute the same share a version.
 */
export async function definitionId(db: Database, model: Model, table: Table): Promise<number> {
  const known = await knownDefinitionId(db, model, table);
  if (known !== undefined) return known;
  // Other writers wait for a new row until it commits, some while they hold the table's lock. So that lock comes first.
  await lockStoredTable(db, table.id);
  const content = contentSql(model, table);
  const { id } = await db.row<{ id: number }>(sql`
    insert into millrace.definition (table_id, digest, content) values (${table.id}, ${digestOf(content)}, ${content})
    on conflict (table_id, digest) do update set table_id = excluded.table_id returning id`);
  return id;
}

/** The version of the table's definition as it stands, if that is stored. It stores and locks nothing. */
export async function knownDefinitionId(db: Database, model: Model, table: Table): Promise<number | undefined> {
  const [known] = await db.prepared<{ id: number }>(sql`
    select id from millrace.definition where table_id = ${table.id} and digest = ${digestOf(contentSql(model, table))}`);
  return known?.id;
}

function digestOf(content: Sql): Sql {
  return sql`sha256(convert_to(${content}::text, 'UTF8'))`;
}

function contentSql(model: Model, table: Table): Sql {
  return sql`${JSON.stringify({ ...contentOf(model, table, []), timeZone: model.system.timeZone })}::jsonb`;
}

/** An In Memory table is computed as part of its reader, and so is part of its definition. */
function contentOf(model: Model, table: Table, readers: readonly Table[]): object {
  const path = [...readers, table];
  const pipes = enabledPipes(table).map((pipe) => {
    const source = tableOf(model, pipe.sourceId);
    return {
      ...pick(pipe, OF_PIPE),
      sourceAttributes: storedAttributes(source).map(({ id, name, type }) => ({ id, name, type })),
      inMemory: source.storageType === 'inMemory' && !path.includes(source) ? contentOf(model, source, path) : null,
      ...(source.collects && { collector: pick(source, OF_COLLECTOR) }),
    };
  });
  return { ...pick(table, OF_TABLE), attributes: table.attributes.map((each) => pick(each, OF_ATTRIBUTE)), pipes };
}

function pick<T>(object: T, keys: readonly (keyof T)[]): object {
  return Object.fromEntries(keys.map((key) => [key, object[key]]));
}
