import type pg from 'pg';
import { to as copyTo } from 'pg-copy-streams';
import { interleave, type Expanded } from './parameters.js';
import { expanded, prepare } from './postgres-prepare.js';
import { castOf, valueTypeOf } from './postgres-types.js';
import type { Reading, ReadOptions, Statement } from './session.js';
import type { Watch } from './watch.js';

/** The server's own `COPY` writes the rows, so they pass through Node as bytes. */
export async function readPostgres<T>(
  client: pg.Client,
  watch: Watch,
  statement: Statement,
  consume: (reading: Reading) => Promise<T>,
  { limit, firstPosition = 1 }: ReadOptions,
): Promise<T> {
  const flat = expanded(statement);
  await watch.wait(client.query('begin read only'));
  const { fields, parameterTypes } = await watch.wait(prepare(client, flat));
  if (fields.length === 0) throw watch.refusal('The statement gives no columns. It must be a query, such as a SELECT.');
  const query = await watch.wait(bindAsSettings(client, flat, parameterTypes));
  const copy = `copy (
    select row_number() over () + ${firstPosition - 1}, ${fields.map((field, index) => `c${index}${castOf(field)}`).join()}
    from (${query.replace(/;[\s;]*(--.*\s*)*$/, '')}
    ) collected (${fields.map((_field, index) => `c${index}`).join()}) limit ${limit ?? 'all'}) to stdout`;
  const rows = client.query(copyTo(copy));
  // A failure before the first read is thrown by that read.
  rows.on('error', () => undefined);
  const result = await consume({
    columns: fields.map((field) => ({ name: field.name, ...valueTypeOf(field) })),
    rows: watch.each<Buffer>(rows),
  });
  await watch.wait(client.query('rollback'));
  return result;
}

/** `COPY` takes no parameters. So the values are bound to settings of the transaction, which the query reads. */
async function bindAsSettings(
  client: pg.Client,
  { text, parameters }: Expanded,
  types: readonly number[],
): Promise<string> {
  // With a modifier of -1, `bpchar` is not named `character`, which would cut the value to one letter.
  const { rows } = await client.query<{ type: string }>(
    `select format_type(type, -1) as type, set_config('millrace.p' || position, value, true)
    from unnest($1::oid[], $2::text[]) with ordinality given (type, value, position) order by position`,
    [types, parameters.map(({ value }) => value)],
  );
  return interleave(text, (index) => {
    const value = parameters[index]?.value === null ? 'null' : `current_setting('millrace.p${index + 1}')`;
    // A subquery is worked out once. The bare call would be, for every row of a scan.
    return `(select ${value}::${rows[index]?.type})`;
  });
}
