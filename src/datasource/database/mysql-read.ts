import { PassThrough, type Readable } from 'node:stream';
import type { Connection, FieldPacket } from 'mysql2';
import { CopyBuffer } from './copy-buffer.js';
import type { TimeZone } from '../../formats/values/time-zone.js';
import { columnOf, expanded, parameterOf, type MysqlColumn, type MysqlValue } from './mysql-types.js';
import type { Reading, ReadOptions, SourceColumn, Statement } from './session.js';
import type { Watch } from './watch.js';

/** The first word, past any brackets and comments. MySQL runs what is in a comment that begins with an exclamation mark. */
const QUERY = /^(?:[\s(]|(?:--|#).*\n|\/\*(?!M?!)(?:[^*]|\*(?!\/))*\*\/)*(?:select|with|values|table|show)\b/i;

/** A chunk is handed on at about this many characters. */
const CHUNK_SIZE = 64 * 1024;

export async function readMysql<T>(
  connection: Connection,
  watch: Watch,
  zone: TimeZone,
  statement: Statement,
  consume: (reading: Reading) => Promise<T>,
  options: ReadOptions,
): Promise<T> {
  const { text, parameters } = expanded(statement);
  // Some statements end a transaction, and with it its being read-only.
  if (!QUERY.test(text.join('?'))) throw watch.refusal('The statement must be a query, such as a SELECT.');
  const calls = connection.promise();
  await watch.wait(calls.query(`set sql_select_limit = ${options.limit ?? 'default'}`));
  await watch.wait(calls.query('start transaction read only'));
  const values = parameters.map((parameter) => parameterOf(parameter, zone));
  const { columns, rows } = await watch.wait(start(connection, text.join('?'), values, zone, options));
  const result = await consume({ columns, rows: watch.each<Buffer>(rows) });
  await watch.wait(calls.query('rollback'));
  return result;
}

/** The driver's own stream takes a promise for each row, which is slower than everything else that is done with it. */
function start(
  connection: Connection,
  sql: string,
  values: MysqlValue[],
  zone: TimeZone,
  { limit = Infinity, firstPosition = 1 }: ReadOptions,
): Promise<{ columns: SourceColumn[]; rows: Readable }> {
  return new Promise((resolve, reject) => {
    const rows = new PassThrough({ highWaterMark: CHUNK_SIZE }).on('drain', () => connection.resume());
    const buffer = new CopyBuffer();
    let columns: MysqlColumn[] = [];
    let [count, size] = [0, 0];
    const fail = (error: Error): void => void rows.destroy(error);
    rows.on('error', reject);
    connection.once('error', fail);
    connection
      .execute({ sql, rowsAsArray: true }, values)
      .on('error', fail)
      .on('fields', (fields: FieldPacket[] | undefined) => {
        if (!fields) return fail(new Error('The statement gives no columns. It must be a query, such as a SELECT'));
        columns = fields.map((field) => columnOf(field, zone.isUtc ? '+00' : ` ${zone.name}`));
        resolve({
          rows,
          columns: fields.map(({ name }, index) => ({ name, ...(columns[index] as MysqlColumn).valueType })),
        });
      })
      .on('result', (row) => {
        if (count >= limit || rows.destroyed) return;
        buffer.startRow(firstPosition + count++);
        for (let index = 0; index < columns.length; index++) {
          const value = (row as unknown as unknown[])[index];
          const text = value === null ? null : (columns[index] as MysqlColumn).text(value);
          if (text === null) buffer.addNull();
          else buffer.add(text);
          size += 1 + (text?.length ?? 0);
        }
        buffer.endRow();
        if (size < CHUNK_SIZE) return;
        size = 0;
        if (!rows.write(buffer.take())) connection.pause();
      })
      .on('end', () => {
        connection.off('error', fail);
        rows.end(buffer.take());
        // A stream that has ended never drains.
        connection.resume();
      });
  });
}
