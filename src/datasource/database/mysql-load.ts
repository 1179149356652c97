import { Readable } from 'node:stream';
import type { Connection, ResultSetHeader, RowDataPacket } from 'mysql2';
import type { ScalarType } from '../../platform/value-type.js';
import { wholeRows } from './copy-text.js';
import type { Writing } from './session.js';
import type { Watch } from './watch.js';

const NAME = '(?:\\w+|`\\w[\\w ]*`)';

const PLAIN_INSERT = new RegExp(
  String.raw`^\s*insert\s+into\s+(?:(${NAME})\.)?(${NAME})\s*\((\s*${NAME}(?:\s*,\s*${NAME})*\s*)\)\s*values\s*\(\s*\?(?:\s*,\s*\?)*\s*\)[\s;]*$`,
  'i',
);

/** For the types that MySQL does not read as PostgreSQL writes them. */
const CONVERSIONS: Partial<Record<ScalarType, (variable: string) => string>> = {
  trueFalse: (variable) => `(${variable} = 't')`,
  datetime: (variable) => `regexp_replace(${variable}, '[-+][0-9:]+$', '')`,
};

/** MySQL has the other escapes of `COPY`. */
const UNESCAPED: Record<string, string> = { '\\f': '\f', '\\v': '\v' };

/**
 * `LOAD DATA` is several times as fast as a plain insert. It turns errors into warnings, so it serves only where the
 * table can be rolled back; and it would take a number's digits for a BIT column's bytes.
 */
export async function equivalentLoad(
  connection: Connection,
  { text, parameters }: Writing,
): Promise<string | undefined> {
  const [, schema, table, listed = ''] = PLAIN_INSERT.exec(text.join('?')) ?? [];
  const columns = listed.split(',');
  if (!table || columns.length !== parameters.length || parameters.some(({ isList }) => isList)) return undefined;
  const named = [schema?.replaceAll('`', '') ?? null, table.replaceAll('`', '')];
  const isNamed = 'table_schema = coalesce(?, database()) and table_name = ?';
  const [suitable] = await connection.promise().execute<RowDataPacket[]>(
    `select 1 from information_schema.tables where ${isNamed} and engine = 'InnoDB' and @@local_infile
      and not exists (select 1 from information_schema.columns where ${isNamed} and data_type = 'bit')`,
    [...named, ...named],
  );
  if (suitable.length !== 1) return undefined;
  const conversions = parameters.map(({ type }, at) => CONVERSIONS[type]?.(`@value${at}`));
  const targets = columns.map((column, at) => (conversions[at] ? `@value${at}` : column));
  const assignments = columns.flatMap((column, at) => (conversions[at] ? `${column} = ${conversions[at]}` : []));
  return `load data local infile 'records' into table ${schema ? `${schema}.` : ''}${table} character set utf8mb4
    fields terminated by x'09' escaped by x'5c' lines terminated by x'0a'
    (${targets.join()}) ${assignments.length > 0 ? `set ${assignments.join()}` : ''}`;
}

/** Whatever file the server asks for, it is given the rows. Call it inside a transaction. */
export async function loadAll(connection: Connection, watch: Watch, sql: string, { rows }: Writing): Promise<number> {
  async function* converted(): AsyncGenerator<Buffer> {
    for await (const chunk of wholeRows(rows)) {
      watch.progressed();
      if (!chunk.includes('\\f') && !chunk.includes('\\v')) yield chunk;
      else yield Buffer.from(chunk.toString().replace(/\\./g, (escape) => UNESCAPED[escape] ?? escape));
    }
  }
  const calls = connection.promise();
  // A note, such as that a decimal was rounded, does not stop an insert either.
  await watch.wait(calls.query('set sql_notes = 0'));
  const infileStreamFactory = (): Readable => Readable.from(converted(), { objectMode: false });
  const [{ affectedRows, warningStatus }] = await watch.wait(
    calls.query<ResultSetHeader>({ sql, infileStreamFactory }),
  );
  if (warningStatus === 0) return affectedRows;
  const [[first]] = await watch.wait(calls.query<RowDataPacket[]>('show warnings limit 1'));
  throw watch.refusal(`${String(first?.Message ?? 'The server could not store a record as it is')}.`);
}
