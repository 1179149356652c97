import type { Connection, ResultSetHeader } from 'mysql2';
import type { TimeZone } from '../../formats/values/time-zone.js';
import { formatCount } from '../../platform/wording.js';
import { copiedRows } from './copy-text.js';
import { equivalentLoad, loadAll } from './mysql-load.js';
import { expanded, parameterOf, type MysqlValue } from './mysql-types.js';
import { MAX_PARAMETERS, statementFor } from './parameters.js';
import type { Text, Writing } from './session.js';
import { causeOf, type Watch } from './watch.js';

/** An insert of one row, whose only parameters are in that row. */
const SINGLE_INSERT =
  /^(\s*(?:insert|replace)\s[\w\s.,`()]*?\bvalues\s*)(\([\w\s,.?]*\))(\s*on\s+duplicate\s+key\s+update\s[^?]*|[\s;]*)$/i;

const ROWS_PER_INSERT = 250;

interface Execution {
  readonly sql: string;
  readonly values: MysqlValue[];
  readonly records: number;
}

export async function writeMysql(
  connection: Connection,
  watch: Watch,
  zone: TimeZone,
  writing: Writing,
): Promise<number> {
  const calls = connection.promise();
  await watch.wait(calls.query('start transaction'));
  const load = await watch.wait(equivalentLoad(connection, writing));
  const changed = await (load
    ? loadAll(connection, watch, load, writing)
    : executeEach(connection, watch, zone, writing));
  await watch.wait(calls.query('commit'));
  return changed;
}

async function executeEach(connection: Connection, watch: Watch, zone: TimeZone, writing: Writing): Promise<number> {
  const calls = connection.promise();
  let [sent, changed] = [0, 0];
  for await (const rows of copiedRows(writing.rows)) {
    for (const { sql, values, records } of executionsOf(writing, rows, zone)) {
      const [{ affectedRows }] = await watch.wait(calls.execute<ResultSetHeader>(sql, values), (error) => {
        const [first, last] = [formatCount(sent + 1), formatCount(sent + records)];
        return `${records > 1 ? `Records ${first} to ${last}` : `Record ${first}`}: ${causeOf(error)}`;
      });
      sent += records;
      changed += affectedRows || 0;
    }
  }
  return changed;
}

function executionsOf(writing: Writing, rows: readonly Text[][], zone: TimeZone): Execution[] {
  const singly = rows.map((row) => {
    const { text, parameters } = expanded(statementFor(writing, row));
    return { text, values: parameters.map((parameter) => parameterOf(parameter, zone)) };
  });
  const [, head, tuple, tail] = SINGLE_INSERT.exec(writing.text.join('?')) ?? [];
  if (!tuple || writing.parameters.some(({ isList }) => isList))
    return singly.map(({ text, values }) => ({ sql: text.join('?'), values, records: 1 }));
  const size = Math.min(ROWS_PER_INSERT, Math.floor(MAX_PARAMETERS / writing.parameters.length));
  return Array.from({ length: Math.ceil(rows.length / size) }, (_unset, index) => {
    const some = singly.slice(index * size, (index + 1) * size);
    const sql = `${head}${some.map(() => tuple).join()}${tail}`;
    return { sql, values: some.flatMap(({ values }) => values), records: some.length };
  });
}
