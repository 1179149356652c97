import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { copiedRows } from '../../src/datasource/database/copy-text.js';
import { sample, withSession } from '../../src/datasource/database/with-session.js';
import { Secret } from '../../src/platform/secrets/secret.js';
import { certificate } from '../mail/servers.js';
import { afterFile } from '../support/clean-up.js';
import { mariaDb, otherPostgres } from './servers.js';

const folder = mkdtempSync(join(tmpdir(), 'millrace-drivers-'));
afterFile(() => rmSync(folder, { recursive: true }));
const pair = certificate(folder, 'elsewhere.example');

const [postgresql, mysql] = await Promise.all([
  otherPostgres(),
  mariaDb([`--ssl-key=${folder}/key.pem`, `--ssl-cert=${folder}/cert.pem`]),
]);
const servers = { postgresql, mysql };

const AWKWARD = 'it\'s "a"\\N\ttab\nline é😀 ?$1';
const TYPES = ['integer', 'decimal', 'float', 'date', 'datetime', 'trueFalse', 'string'];
const VALUES = [
  '9223372036854775807',
  '12345678901234567890.1234567890',
  '0.1',
  '1900-02-28',
  '2026-03-29 01:30:00.123456+00',
  't',
  AWKWARD,
];

function driver(dialect: 'postgresql' | 'mysql') {
  const { login, password, query } = servers[dialect];
  const target = {
    name: 'Ledger',
    dialect,
    ...login,
    password: new Secret(password),
    tls: 'off',
    certificate: null,
    timeZone: 'UTC',
    timeoutSeconds: 60,
  };
  const using = (work, changes = {}, signal?) => withSession({ ...target, ...changes }, signal, work);
  const read = (text: string, parameters = [], changes = {}, signal?) =>
    using((session) => sample(session, { text: text.split('@'), parameters }, 100), changes, signal);
  const cell = (value) => value?.replace(/[\\\t\n\f]/g, (sign) => JSON.stringify(sign).slice(1, -1)) ?? '\\N';
  const write = (text: string, types: string[], rows: (string | null)[][]) =>
    using((session) =>
      session.write({
        text: text.split('@'),
        parameters: types.map((type) => ({ type: type.replace('[]', ''), isList: type.endsWith('[]') })),
        rows: Readable.from([Buffer.from(rows.map((row) => `${row.map(cell).join('\t')}\n`).join(''))]),
      }),
    );
  return { query, using, read, write };
}

describe.each(['postgresql', 'mysql'] as const)('%s', (dialect) => {
  const { query, using, read, write } = driver(dialect);
  const isMysql = dialect === 'mysql';

  test('every type crosses unchanged, in batches and one by one', async () => {
    await query(`create table kinds (i bigint, d decimal(30,10), f double precision, day date,
      t ${isMysql ? 'datetime(6), b bit(1)' : 'timestamp, b boolean'}, s varchar(50))`);
    const rows = [VALUES, TYPES.map(() => null)];
    expect(await write('insert into kinds (i, d, f, day, t, b, s) values (@, @, @, @, @, @, @);', TYPES, rows)).toBe(2);
    expect(await write('insert into kinds select @, @, @, @, @, @, @', TYPES, rows)).toBe(2);
    const all = await read('select * from kinds; -- every one');
    expect(all.rows).toEqual([...rows, ...rows]);
    expect(all.columns.map(({ type }) => type)).toEqual(TYPES);
    expect(all.columns.at(-1)).toEqual({ name: 's', type: 'string', length: 50 });
    const parameters = TYPES.map((type, index) => ({ type, value: VALUES[index] }));
    const matching =
      'select count(*) from kinds where i = @ and d = @ and f = @ and day = @ and t = @ and b = @ and s = @';
    expect((await read(matching, parameters)).rows).toEqual([['2']]);
    const neighbours = [{ type: 'integer', value: ['9223372036854775806', '9223372036854775805'] }];
    expect((await read('select count(*) from kinds where i in (@)', neighbours)).rows).toEqual([['0']]);
  });

  test('lists expand, also when they are empty, and a null is a null', async () => {
    await query(`create table codes (code varchar(5)); insert into codes values ('a'), ('b'), ('c')`);
    const codes = async (condition, value) =>
      (await read(`select code from codes where ${condition} order by 1`, [{ type: 'string', value }])).rows.join('');
    expect(await codes('code in (@)', ['c', 'a', "') or ('1' = '1"])).toBe('ac');
    expect(await codes('code in (@)', [])).toBe('');
    expect(await codes('code not in (@)', [])).toBe('abc');
    expect(await codes('@ is null', null)).toBe('abc');
    expect(await codes('@ is null', '')).toBe('');
    expect(await write('delete from codes where code in (@)', ['string[]'], [['["a","b"]'], ['[]'], ['["x"]']])).toBe(
      2,
    );
  });

  test('a long read is numbered and complete, however slow its reader', async () => {
    const statement = {
      text: [isMysql ? 'select seq from seq_1_to_60000' : 'select generate_series(1, 60000)'],
      parameters: [],
    };
    const consume = async ({ rows }) => {
      const all = [];
      await new Promise((resolve) => setTimeout(resolve, 100));
      for await (const batch of copiedRows(rows)) all.push(...batch);
      return [all.length, all.at(-1)];
    };
    const twice = async (session) => [
      await session.read(statement, consume),
      await session.read(statement, consume, { firstPosition: 11, limit: 3 }),
    ];
    expect(await using(twice)).toEqual([
      [60000, ['60000', '60000']],
      [3, ['13', '3']],
    ]);
  });

  test('a read changes nothing', async () => {
    await query('create table kept (n integer); insert into kept values (1)');
    await query(
      isMysql
        ? 'create function wipe() returns int begin delete from kept; return 1; end'
        : 'create function wipe() returns int language sql as $$ delete from kept; select 1 $$',
    );
    const attempts = [
      'delete from kept',
      'delete from kept returning n',
      'drop table kept',
      'select 1; delete from kept',
      'select wipe()',
    ];
    for (const attempt of attempts) await expect(read(attempt)).rejects.toThrow(/^Ledger: /);
    expect((await read('select n from kept')).rows).toEqual([['1']]);
  });

  test('a write that fails keeps nothing, and says where', async () => {
    await query('create table once (n integer primary key, s varchar(2))');
    const rows = [
      ['1', 'a'],
      ['2', 'b'],
      ['1', 'c'],
    ];
    await expect(write('insert into once (n, s) values (@, @)', ['integer', 'string'], rows)).rejects.toThrow(
      isMysql ? /Duplicate entry '1'/ : /Record 3: duplicate key.*\(1\) already exists/,
    );
    await expect(write('insert into once select @, @', ['integer', 'string'], rows)).rejects.toThrow(/Record 3: /);
    await expect(write('insert into once values (@, @)', ['integer', 'string'], [['1', 'long']])).rejects.toThrow(
      /too long/,
    );
    expect((await read('select * from once')).rows).toEqual([]);
  });

  test('a time-out and a cancellation stop the server too', async () => {
    const slow = isMysql ? 'select sleep(50)' : 'select pg_sleep(50)';
    await expect(read(slow, [], { timeoutSeconds: 1 })).rejects.toThrow('no answer for 1 second');
    await expect(read(slow, [], {}, AbortSignal.timeout(300))).rejects.toThrow(/aborted/);
    const running = isMysql
      ? `select 1 from information_schema.processlist where state = 'User sleep'`
      : `select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`;
    await expect.poll(() => query(running)).toEqual([]);
  });

  test('a failure to connect names the datasource and the cause', async () => {
    await expect(read('select 1', [], { database: 'absent' })).rejects.toThrow(
      /^Ledger: Cannot connect to 127.0.0.1:\d+: .*absent/,
    );
    expect(await using((session) => session.version())).toMatch(/^(PostgreSQL|MariaDB) \d+\.\d+/);
  });
});

test('PostgreSQL: text meets any type, times without a zone are in the Time Zone, and a view is written to', async () => {
  const { read, write, query } = driver('postgresql');
  const id = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
  const { rows } = await read(
    `select '${id}'::uuid = @, 'ab'::char(2) = @, date '2026-01-08' - @, 1234.5::money, timestamp '2026-07-01 12:00'`,
    [
      { type: 'string', value: id },
      { type: 'string', value: 'ab' },
      { type: 'integer', value: '7' },
    ],
    { timeZone: 'Europe/London' },
  );
  expect(rows).toEqual([['t', 't', '2026-01-01', '1234.50', '2026-07-01 12:00:00+01']]);
  await query('create table base (n integer, s text); create view seen as select * from base');
  await write('insert into seen (n) values (@)', ['integer'], [['1']]);
  await write('insert into base (n, s) values (@, @)', ['decimal', 'trueFalse'], [['2.00', 't']]);
  expect(await query('select * from base')).toEqual([
    { n: 1, s: null },
    { n: 2, s: 'true' },
  ]);
  await expect(read('select 1', [], { tls: 'verify' })).rejects.toThrow(/SSL|certificate/);
});

test('PostgreSQL: TLS, with the certificate and its name verified', async () => {
  // The tests' server may have no TLS, so this grants the request for it, and passes on what it deciphers.
  const front = createServer((socket) =>
    socket.once('data', () => {
      socket.write('S');
      const [secure, server] = [
        new TLSSocket(socket, { isServer: true, ...pair }),
        connect(postgresql.login.port, '127.0.0.1'),
      ];
      pipeline(secure, server, secure, () => undefined);
    }),
  ).listen(0, '127.0.0.1');
  await once(front, 'listening');
  afterFile(() => front.close());
  const { port } = front.address() as AddressInfo;
  const one = async (changes) => (await driver('postgresql').read('select 1', [], { port, ...changes })).rows;
  expect(await one({ tls: 'encrypt' })).toEqual([['1']]);
  expect(await one({ tls: 'verify', certificate: pair.cert })).toEqual([['1']]);
  await expect(one({ tls: 'verify' })).rejects.toThrow(/self.signed/);
  await expect(one({ tls: 'verify', host: 'localhost', certificate: pair.cert })).rejects.toThrow('does not match');
});

test('MariaDB: its own types, its password, TLS, and no local files', async () => {
  const { read, write, query } = driver('mysql');
  await query(`set sql_mode = ''; create table own (u bigint unsigned, f float, z date, t timestamp(3) null, b blob, j json, h time);
    insert into own values (18446744073709551615, 0.1, '0000-00-00', '2026-03-29 01:30:00.250', x'00ff', '{"n": 12345678901234567890}', '-30:00:01')`);
  const own = await read('select * from own');
  expect(own.rows).toEqual([
    [
      '18446744073709551615',
      '0.1',
      null,
      '2026-03-29 01:30:00.250+00',
      '\\x00ff',
      '{"n": 12345678901234567890}',
      '-30:00:01',
    ],
  ]);
  expect(own.columns[0]).toMatchObject({ type: 'integer', precision: 20 });
  await query('create table loads (s text, n int not null); create table plain (s text, n int) engine MyISAM');
  const texts = ['NULL', '\\f\f\v', '"a"', ''];
  const cells = texts.map((text) => [text, '1']);
  for (const table of ['loads', 'plain']) {
    await write(`insert into ${table} (s, n) values (@, @)`, ['string', 'integer'], cells);
    expect((await read(`select * from ${table}`)).rows).toEqual(cells);
  }
  for (const n of [null, 'x', '99999999999'])
    await expect(write('insert into loads (s, n) values (@, @)', ['string', 'string'], [['a', n]])).rejects.toThrow(
      /column.*n/i,
    );
  await expect(read('select 1', [], { password: new Secret('wrong') })).rejects.toThrow('Access denied');
  await expect(read('select 1', [], { timeZone: 'Europe/London' })).rejects.toThrow('Load its time zone tables');

  const cipher = async (changes) => (await read(`show session status like 'Ssl_cipher'`, [], changes)).rows[0][1];
  expect(await cipher({ tls: 'off' })).toBe('');
  expect(await cipher({ tls: 'encrypt' })).not.toBe('');
  await expect(cipher({ tls: 'verify' })).rejects.toThrow(/self.signed/);
  expect(await cipher({ tls: 'verify', certificate: pair.cert })).not.toBe('');
  await expect(cipher({ tls: 'verify', host: 'localhost', certificate: pair.cert })).rejects.toThrow('does not match');

  writeFileSync(join(folder, 'rows.txt'), '1\n');
  await query('create table loaded (n integer)');
  await expect(write(`load data local infile '${folder}/rows.txt' into table loaded`, [], [[]])).rejects.toThrow(
    /^Ledger: /,
  );
  expect(await query('select * from loaded')).toEqual([]);
});
