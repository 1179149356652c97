import { pipeline } from 'node:stream/promises';
import type pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { formatCount } from '../../platform/wording.js';
import { copiedRows } from './copy-text.js';
import { statementFor } from './parameters.js';
import { expanded, numbered, prepare } from './postgres-prepare.js';
import { describe, executeAll, type Execution, type Prepared } from './postgres-protocol.js';
import { declaredType, readsAsText } from './postgres-types.js';
import type { Writing } from './session.js';
import { causeOf, type Watch } from './watch.js';

const NAME = String.raw`(?:\w+|"[^"]+")`;

const PLAIN_INSERT = new RegExp(
  String.raw`^\s*insert\s+into\s+(${NAME}(?:\.${NAME})?)\s*\((\s*${NAME}(?:\s*,\s*${NAME})*\s*)\)\s*values\s*\(\s*\$\d+(?:\s*,\s*\$\d+)*\s*\)[\s;]*$`,
  'i',
);

export async function writePostgres(client: pg.Client, watch: Watch, writing: Writing): Promise<number> {
  await watch.wait(client.query('begin'));
  const copy = await watch.wait(equivalentCopy(client, writing));
  const changed = await (copy ? copyAll(client, watch, copy, writing) : executeEach(client, watch, writing));
  await watch.wait(client.query('commit'));
  return changed;
}

/** `COPY` is several times as fast as a plain insert, and does the same unless the table has rules or policies. */
async function equivalentCopy(client: pg.Client, { text, parameters }: Writing): Promise<string | undefined> {
  const [, table, columns] = PLAIN_INSERT.exec(numbered(text)) ?? [];
  if (!table || parameters.some(({ isList }) => isList)) return undefined;
  const { parameterTypes } = await describe(client, { text: numbered(text), types: [] });
  if (!parameters.every(({ type }, index) => readsAsText(type, parameterTypes[index] ?? 0))) return undefined;
  const { rowCount } = await client.query(
    `select from pg_class where oid = $1::regclass and relkind in ('r', 'p') and not relhasrules and not relrowsecurity`,
    [table],
  );
  return rowCount === 1 ? `copy ${table} (${columns}) from stdin` : undefined;
}

async function copyAll(client: pg.Client, watch: Watch, copy: string, { rows }: Writing): Promise<number> {
  const stream = client.query(copyFrom(copy));
  async function* watched(): AsyncGenerator<Buffer> {
    for await (const chunk of rows) {
      watch.progressed();
      yield chunk;
    }
  }
  await watch.wait(pipeline(watched, stream), (error: Error & { where?: string }) => {
    const [, line, column] = /^COPY .*?, line (\d+)(?:, column (.*?):)?/m.exec(error.where ?? '') ?? [];
    return line
      ? `Record ${formatCount(Number(line))}${column ? `, column ${column}` : ''}: ${causeOf(error)}`
      : causeOf(error);
  });
  return stream.rowCount;
}

async function executeEach(client: pg.Client, watch: Watch, writing: Writing): Promise<number> {
  const statements = new Map<string, Prepared>();
  let [records, changed] = [0, 0];
  const completed = (count: number): void => {
    records += 1;
    changed += count;
    watch.progressed();
  };
  for await (const rows of copiedRows(writing.rows)) {
    const executions: Execution[] = [];
    for (const row of rows) {
      const statement = statementFor(writing, row);
      const flat = expanded(statement);
      // Lists' lengths and integers' sizes can differ from record to record.
      const lengths = statement.parameters.map(({ value }) => (Array.isArray(value) ? value.length : 1));
      const shape = `${lengths.join()};${flat.parameters.map(declaredType).join()}`;
      const prepared = statements.get(shape) ?? (await watch.wait(prepare(client, flat)));
      statements.set(shape, prepared);
      executions.push({ statement: prepared, values: flat.parameters.map(({ value }) => value) });
    }
    await watch.wait(
      executeAll(client, executions, completed),
      (error) => `Record ${formatCount(records + 1)}: ${causeOf(error)}`,
    );
  }
  return changed;
}
