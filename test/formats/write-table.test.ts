import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import fc from 'fast-check';
import { from as copyFrom } from 'pg-copy-streams';
import { expect, it } from 'vitest';
import { binaryCopy } from '../../src/formats/binary-rows.js';
import { readTable } from '../../src/formats/read-table.js';
import { EXPORT_FORMATS, type ExportAttribute, type TextRow } from '../../src/formats/write-table.js';
import { testDatabase } from '../support/database.js';
import { declared, read, requestFor } from './read.js';

const { pool } = await testDatabase();

async function written(format: 'csv' | 'json', attributes: ExportAttribute[], ...batches: TextRow[][]) {
  let text = '';
  for await (const part of EXPORT_FORMATS[format].write(attributes, Readable.from(batches))) text += part;
  return text;
}

const { attributes } = declared({
  s: 'string',
  i: 'integer',
  d: 'decimal',
  f: 'float',
  day: 'date',
  at: 'datetime',
  b: 'trueFalse',
});
const row = ['=1+1', '-5', '-0.10', '1e-07', '2026-03-31', '2026-03-31 17:05:00.5+00', 't'];

it('writes CSV with no formulas, and negative numbers as numbers', async () => {
  expect(await written('csv', attributes, [row])).toBe(
    "\ufeffs,i,d,f,day,at,b\r\n'=1+1,-5,-0.10,1e-07,2026-03-31,2026-03-31 17:05:00.5,true\r\n",
  );
  const texts = ['+1', ' =1', '\tx', "'=1", "'tis", 'a;=1', null].map((text) => [text]);
  expect(await written('csv', [{ name: '@a', type: 'string' }], texts)).toBe(
    `\ufeff'@a\r\n'+1\r\n' =1\r\n"'\tx"\r\n''=1\r\n'tis\r\n"a;=1"\r\n""\r\n`,
  );
});

it('writes JSON that keeps the types apart, under any names', async () => {
  expect(JSON.parse(await written('json', attributes, [], [row]))).toEqual([
    { s: '=1+1', i: '-5', d: '-0.10', f: 1e-7, day: '2026-03-31', at: '2026-03-31T17:05:00.5+00:00', b: true },
  ]);
  const odd = ['__proto__', '2', '"'].map((name) => ({ name, type: 'float' as const }));
  expect(await written('json', odd, [['1', null, 'NaN']], [['1', '2', '3']])).toBe(
    '[\n{"__proto__":1,"2":null,"\\"":"NaN"},\n{"__proto__":1,"2":2,"\\"":3}\n]\n',
  );
  expect(await written('json', odd)).toBe('[]\n');
});

const awkward = fc.string({
  minLength: 1,
  maxLength: 8,
  unit: fc.constantFrom(...`ab1 \t\r\n,;|:"'=-+@\\é😀\u00a0\ufeff`),
});

it('imports any exported text as it was, into the same table', async () => {
  const tables = fc
    .integer({ min: 1, max: 3 })
    .chain((width) =>
      fc.tuple(fc.constant(width), fc.array(fc.array(fc.option(awkward), { minLength: width, maxLength: width }))),
    );
  await fc.assert(
    fc.asyncProperty(tables, async ([width, rows]) => {
      const table = declared(Object.fromEntries(['=a', 'b, c', '"d"'].slice(0, width).map((name) => [name, 'string'])));
      const csv = await written('csv', table.attributes, rows);
      expect((await read(csv, table)).rows).toEqual(rows);
      expect(await read(csv)).toMatchObject({ names: table.attributes.map(({ name }) => name), records: rows.length });
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('carries every type from PostgreSQL to CSV and back through COPY', async () => {
  const instant = fc
    .date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })
    .map((date) => date.toISOString());
  const record = fc.tuple(
    ...[
      awkward,
      fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(String),
      fc.tuple(fc.bigInt(), fc.nat()).map((parts) => parts.join('.')),
      fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
      instant.map((text) => text.slice(0, 10)),
      instant,
      fc.boolean().map(String),
    ].map((value) => fc.option(value)),
  );
  const client = await pool.connect();
  try {
    await client.query(`set time zone 'UTC';
      create temp table sent (line bigserial, s text, i bigint, d numeric, f float8, day date, at timestamptz, b boolean);
      create temp table back (like sent)`);
    const records = fc
      .sample(record, { seed: 2, numRuns: 2000 })
      .map((values, line) => ({ line, ...Object.fromEntries(attributes.map(({ name }, at) => [name, values[at]])) }));
    await client.query('insert into sent select * from json_populate_recordset(null::sent, $1)', [
      JSON.stringify(records),
    ]);
    const rowsOf = async (table: string) => {
      const text = `select s, i, d, f, day, at, b from ${table} order by line`;
      return (await client.query<string[]>({ text, rowMode: 'array', types: { getTypeParser: () => String } })).rows;
    };
    const sent = await rowsOf('sent');
    await readTable(requestFor(await written('csv', attributes, sent), { attributes }), ({ rows }) =>
      pipeline(binaryCopy(rows), client.query(copyFrom('copy back from stdin binary'))),
    );
    expect(await rowsOf('back')).toEqual(sent);
  } finally {
    client.release();
  }
});
