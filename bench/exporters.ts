import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { RowDataPacket } from 'mysql2';
import type pg from 'pg';
import type { Harness } from './harness.js';
import { startMariaDb } from './mariadb-server.js';
import { relayTo } from './relay.js';
import { report, type Result } from './timing.js';

const BATCH = 1000;
const NAMES = ['Invoice', 'Account', 'Code', 'Day', 'Qty', 'Price', 'Note'];
const TARGET =
  'create table exported (invoice varchar(20), account varchar(20), code varchar(20), day date, qty bigint, price decimal(12, 2), note varchar(100))';
const INSERT = `insert into exported (${NAMES.join(', ').toLowerCase()}) values`;
const STATEMENT = `${INSERT} (${NAMES.map((name) => `{in.${name}}`).join(', ')})`;
const CHECK = 'select concat(count(*), sum(price), max(note)) as found from';
const PIPES = [{ name: 'in', from: 'Sales' }];
const AS_TEXT = { getTypeParser: (): StringConstructor => String };

type Row = (string | null)[];

export async function exporters(harness: Harness): Promise<void> {
  await toPostgres(harness);
  await toMariaDb(harness);
  await toFile(harness);
  await toHttp(harness);
}

async function apply({ millrace }: Harness, model: object): Promise<void> {
  await writeFile(join(millrace.folder, 'exporters.json'), JSON.stringify({ millrace: 1, ...model }));
  await millrace.command('apply', 'exporters.json');
}

/** What a plain script does: it reads a batch, sends it, and reads the next. */
async function eachBatch(pool: pg.Pool, send: (rows: Row[]) => Promise<unknown>): Promise<void> {
  const reader = await pool.connect();
  await reader.query('begin; declare sales cursor for select * from Sales');
  for (;;) {
    const { rows } = await reader.query<Row>({ text: `fetch ${BATCH} from sales`, rowMode: 'array', types: AS_TEXT });
    if (rows.length === 0) break;
    await send(rows);
  }
  await reader.query('commit');
  reader.release();
}

/** Times the exporter of this name. `before` empties its target. */
async function timeRun(
  harness: Harness,
  name: string,
  result: Omit<Result, 'through' | 'milliseconds'>,
  before?: () => Promise<unknown>,
): Promise<void> {
  const { millrace, startUp } = harness;
  const milliseconds = (await harness.measure(() => millrace.command('run', name), before)) - startUp;
  const note = [result.note, `Node: ${(await millrace.peakMegabytes()).toFixed(0)} MB`].filter(Boolean).join('. ');
  report({ ...result, through: 'command line', milliseconds, note });
}

async function requireSame({ millrace }: Harness, found: string): Promise<void> {
  const expected = await millrace.value(`${CHECK} Sales`);
  if (found !== expected) throw new Error(`The target has ${found}, not ${expected}`);
}

async function toPostgres(harness: Harness): Promise<void> {
  const { pool } = harness.millrace;
  const relay = await relayTo(pool.options.connectionString ?? '');
  await pool.query(TARGET);
  const empty = (): Promise<unknown> => pool.query('truncate exported');
  const baseline = await harness.measure(async () => {
    const writer = await pool.connect();
    await writer.query('begin');
    await eachBatch(pool, (rows) => {
      const tuples = rows.map(
        (row, at) => `(${row.map((_value, column) => `$${at * row.length + column + 1}`).join()})`,
      );
      return writer.query(`${INSERT} ${tuples.join()}`, rows.flat());
    });
    await writer.query('commit');
    writer.release();
  }, empty);
  const exporter = { datasource: 'Export PostgreSQL', pipes: PIPES };
  await apply(harness, {
    datasources: [{ name: exporter.datasource, ...relay.login, tls: 'off' }],
    databaseExporters: [
      { name: 'To PostgreSQL', ...exporter, statement: STATEMENT },
      { name: 'Upsert PostgreSQL', ...exporter, statement: `${STATEMENT} on conflict do nothing` },
    ],
  });
  const note = `Beside a script that inserts ${BATCH} rows at a time`;
  await timeRun(
    harness,
    'To PostgreSQL',
    { work: 'Export to PostgreSQL', baseline, target: { ratio: 0.5 }, note },
    empty,
  );
  await requireSame(harness, await harness.millrace.value(`${CHECK} exported`));
  await timeRun(
    harness,
    'Upsert PostgreSQL',
    { work: 'The same, by a statement that is no plain insert', baseline },
    empty,
  );
  await requireSame(harness, await harness.millrace.value(`${CHECK} exported`));
  await pool.query('drop table exported');
  relay.close();
}

async function toMariaDb(harness: Harness): Promise<void> {
  const server = await startMariaDb();
  const { connection, login } = server;
  try {
    await connection.query(`${TARGET}; alter user ${login.userName} identified by ''`);
    const empty = (): Promise<unknown> => connection.query('truncate exported');
    const baseline = await harness.measure(async () => {
      await connection.beginTransaction();
      await eachBatch(harness.millrace.pool, (rows) => connection.query(`${INSERT} ?`, [rows]));
      await connection.commit();
    }, empty);
    await apply(harness, {
      datasources: [{ name: 'Export MariaDB', type: 'mysql', ...login, tls: 'off' }],
      databaseExporters: [{ name: 'To MariaDB', datasource: 'Export MariaDB', pipes: PIPES, statement: STATEMENT }],
    });
    await timeRun(harness, 'To MariaDB', { work: 'Export to MariaDB', baseline, target: { ratio: 0.5 } }, empty);
    const [[row]] = await connection.query<RowDataPacket[]>(`${CHECK} exported`);
    await requireSame(harness, String(row?.found));
  } finally {
    await server.stop();
  }
}

async function toFile(harness: Harness): Promise<void> {
  const baseline = await harness.measure(() => harness.millrace.psql(`\\copy Sales to 'exported.csv' csv header`));
  await apply(harness, { fileExporters: [{ name: 'To CSV', pipes: PIPES, fileName: 'sales' }] });
  await timeRun(harness, 'To CSV', { work: 'Export to a CSV file', baseline });
}

async function toHttp(harness: Harness): Promise<void> {
  const server = createServer((request, response) => request.resume().on('end', () => response.end('{}'))).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const baseline = await harness.measure(() =>
    eachBatch(harness.millrace.pool, async (rows) => {
      const records = rows.map((row) => Object.fromEntries(NAMES.map((name, at) => [name, row[at]])));
      await (await fetch(`http://${host}`, { method: 'POST', body: JSON.stringify(records) })).text();
    }),
  );
  await harness.millrace.command('config', 'allowedHosts', host);
  await apply(harness, {
    datasources: [{ name: 'Export HTTP', type: 'http', baseUrl: `http://${host}` }],
    httpExporters: [{ name: 'To HTTP', datasource: 'Export HTTP', pipes: PIPES, batchSize: BATCH }],
  });
  await timeRun(harness, 'To HTTP', {
    work: `Export over HTTP, ${BATCH} records a request`,
    baseline,
    note: 'The script stores no replies',
  });
  server.close().closeAllConnections();
}
