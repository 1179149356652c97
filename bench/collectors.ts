import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo, type Server } from 'node:net';
import { join } from 'node:path';
import pg from 'pg';
import { findPrograms } from '../src/platform/postgres/programs.js';
import { formatCount } from '../src/platform/wording.js';
import { PLAIN_COLUMNS } from './data.js';
import type { Harness } from './harness.js';
import { startMariaDb, type MariaDbServer } from './mariadb-server.js';
import { report, type Result } from './timing.js';

const INSERTED_AT_ONCE = 1000;
const ROWS_PER_SMALL_FILE = 100;
const LINES_IN_A_SMALL_FILE = 10;

/** Each kind of collector into a table that takes its attributes, with the most memory that Node took. */
export async function collectors(harness: Harness): Promise<void> {
  await fromPostgres(harness);
  const server = await startMariaDb();
  try {
    await fromMariaDb(harness, server);
  } finally {
    await server.stop();
  }
  const files = Math.ceil(harness.rows / ROWS_PER_SMALL_FILE);
  const baseline = await smallFiles(harness, Math.ceil(files / 10));
  await smallFiles(harness, files, { baseline, target: { ratio: 12 }, note: 'Against a tenth as many files' });
}

async function fromPostgres(harness: Harness): Promise<void> {
  const { millrace, rows } = harness;
  const { host, port, user = '', database = '' } = new pg.Client(millrace.pool.options.connectionString);
  const relay = await relayTo(`${host}/.s.PGSQL.${port}`);
  try {
    const login = { host: '127.0.0.1', port: (relay.address() as AddressInfo).port, database, userName: user };
    const [programs] = await findPrograms(undefined);
    const source = `${join(programs?.folder ?? '', 'psql')} -X -h ${login.host} -p ${login.port} -U ${user} -d ${database}`;
    const piped = (): Promise<void> =>
      millrace.psql(`\\copy baseline from program '${source} -c "copy sales to stdout"'`);
    const baseline = await emptyBaselineThen(harness, piped);
    await queryInto(harness, 'From PostgreSQL', { type: 'postgresql', ...login });
    const against = { baseline, target: { ratio: 2 }, note: 'Against COPY piped to COPY' };
    await timeRun(harness, `Collect ${formatCount(rows)} PostgreSQL rows`, () => 'From PostgreSQL', rows, against);
  } finally {
    relay.close();
  }
}

async function fromMariaDb(harness: Harness, { connection, login }: MariaDbServer): Promise<void> {
  const { millrace, rows } = harness;
  await connection.query(`
    create user reader; grant all on *.* to reader;
    create table sales (invoice varchar(20), account varchar(20), code varchar(20), day date, qty bigint, price decimal(12, 2), note text)`);
  await connection.query(
    `load data infile ? into table sales fields terminated by ',' optionally enclosed by '"' ignore 1 lines`,
    [join(millrace.folder, 'Sales.csv')],
  );
  const baseline = await emptyBaselineThen(harness, async () => {
    const [all] = (await connection.query({ sql: 'select * from sales', rowsAsArray: true })) as unknown as [
      unknown[][],
    ];
    for (let at = 0; at < all.length; at += INSERTED_AT_ONCE) {
      const batch = all.slice(at, at + INSERTED_AT_ONCE);
      let next = 0;
      const places = batch.map((row) => `(${row.map(() => `$${++next}`).join()})`);
      await millrace.pool.query(`insert into baseline values ${places.join()}`, batch.flat());
    }
  });
  await queryInto(harness, 'From MariaDB', { type: 'mysql', ...login, userName: 'reader' });
  const against = { baseline, target: { ratio: 0.5 }, note: 'Against a script that inserts in batches' };
  await timeRun(harness, `Collect ${formatCount(rows)} MariaDB rows`, () => 'From MariaDB', rows, against);
}

/** Each try has a table of its own, since a table gets a file only once. */
async function smallFiles(harness: Harness, count: number, more?: Partial<Result>): Promise<number> {
  const { millrace, tries } = harness;
  const name = `${count} files`;
  const folder = join(millrace.folder, 'data', 'import', name);
  await mkdir(folder, { recursive: true });
  for (let file = 0; file < count; file++) {
    const lines = Array.from(
      { length: LINES_IN_A_SMALL_FILE },
      (_, line) => `F${file}-${line},2026-03-31,${line}.25\n`,
    );
    await writeFile(join(folder, `${file}.csv`), `Ref,Day,Amount\n${lines.join('')}`);
  }
  await apply(harness, { fileCollectors: [{ name, directory: name, settleSeconds: 0 }] });
  for (let made = 0; made < tries; made++) await millrace.command('preview', name, '--make-table', `${name} ${made}`);
  let used = 0;
  const table = (): string => `${name} ${used++}`;
  return timeRun(harness, `Collect ${formatCount(count)} small files`, table, count * LINES_IN_A_SMALL_FILE, more);
}

async function queryInto(harness: Harness, name: string, datasource: object): Promise<void> {
  await apply(harness, {
    datasources: [{ name, ...datasource, tls: 'off' }],
    databaseCollectors: [{ name: `${name} rows`, datasource: name, statement: 'select * from sales' }],
  });
  await harness.millrace.command('preview', `${name} rows`, '--make-table', name);
}

async function apply({ millrace }: Harness, objects: object): Promise<void> {
  await writeFile(join(millrace.folder, 'collectors.json'), JSON.stringify({ millrace: 1, ...objects }));
  await millrace.command('apply', 'collectors.json');
}

async function emptyBaselineThen(harness: Harness, work: () => Promise<void>): Promise<number> {
  const { millrace, rows } = harness;
  const milliseconds = await harness.measure(work, () =>
    millrace.pool.query(`drop table if exists baseline; create table baseline (${PLAIN_COLUMNS.Sales})`),
  );
  assert.equal(await millrace.value('select count(*) from baseline'), `${rows}`);
  return milliseconds;
}

async function timeRun(
  harness: Harness,
  work: string,
  table: () => string,
  records: number,
  more: Partial<Result> = {},
): Promise<number> {
  const { millrace } = harness;
  const milliseconds = await harness.command(() => ['run', table()]);
  const note = [more.note ?? [], `${Math.round(await millrace.peakMegabytes())} MB in Node`].flat().join('; ');
  assert.equal(await millrace.value('select records from millrace.recordset order by id desc limit 1'), `${records}`);
  report({ work, through: 'command line', milliseconds, ...more, note });
  return milliseconds;
}

/** The private server listens only on a socket, and a datasource needs a port. The baseline reads through it too. */
async function relayTo(socketPath: string): Promise<Server> {
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect(socketPath);
    client.on('error', () => server.destroy()).pipe(server);
    server.on('error', () => client.destroy()).pipe(client);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return relay;
}
