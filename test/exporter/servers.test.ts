import { describe, expect, test } from 'vitest';
import { ChangesService } from '../../src/changes/changes.service.js';
import { httpServer, mariaDb, otherPostgres } from '../datasource/servers.js';
import { EVENTUALLY, refusal } from '../support/engine.js';
import { exportingEngine, pull, push } from './support.js';

const [engine, postgresql, mysql, server] = await Promise.all([
  exportingEngine(),
  otherPostgres(),
  mariaDb(),
  httpServer(),
]);
const { model, load, deliver, run, states, listed, sendAgain, read, table } = engine;
const databases = { postgresql, mysql };

const PASSWORD = 'p&ss "Marker"/7Qz';
const AWKWARD = `O'Neil "&" <b>/..%PASSWORD%,é\\\nnext`;

await engine.configure({ allowedHosts: [server.host], timeZone: 'Europe/London' });
await model({
  datasources: [
    ...Object.entries(databases).map(([type, { login }]) => ({ name: type, type, ...login, tls: 'off' })),
    { name: 'Api', type: 'http', baseUrl: `${server.url}/v1`, userName: 'ann' },
  ],
  tables: [
    {
      name: 'Kinds',
      attributes: [
        { name: 'Id', type: 'integer', precision: 20 },
        { name: 'Amount', type: 'decimal' },
        { name: 'Day', type: 'date' },
        { name: 'At', type: 'datetime' },
        { name: 'Paid', type: 'trueFalse' },
        { name: 'Note', type: 'bigstring' },
      ],
    },
  ],
});
for (const [name, { password }] of Object.entries(databases)) await engine.setPassword(name, password);
await engine.setPassword('Api', PASSWORD);
await load(
  'Kinds',
  `Id,Amount,Day,At,Paid,Note\n18446744073709551615,12345678901234567890.123456789,1900-02-28,2026-07-01T12:00:00.123456+01:00,true,"${AWKWARD.replaceAll('"', '""')}"\n2,,,,,\n`,
);
await load('Five', 'N\n1\n2\n3\n4\n5\n');

describe.each(['postgresql', 'mysql'] as const)('a Database Exporter to %s', (datasource) => {
  const { query } = databases[datasource];
  const name = `To ${datasource}`;
  const exporter = (statement: string, more = {}) =>
    model({ databaseExporters: [{ name, datasource, statement, pipes: pull('Kinds'), ...more }] });
  const asText = (column: string) => `cast(${column} as ${datasource === 'mysql' ? 'char' : 'text'}) as ${column}`;

  test('binds every type unchanged', async () => {
    await query(
      `create table kinds (id decimal(20), amount decimal(30,9), day date, at ${datasource === 'mysql' ? 'datetime(6)' : 'timestamp'}, paid boolean, note text)`,
    );
    await exporter(
      'insert into kinds (id, amount, day, at, paid, note) values ({in.Id}, {in.Amount}, {in.Day}, {in.At}, {in.Paid}, {in.Note})',
    );
    expect(await run(name)).toEqual([`${name}: 2 records sent to ${datasource}, which reports 2 rows affected.`]);
    expect(
      await query(`select ${['id', 'amount', 'day', 'at'].map(asText)}, note, paid from kinds order by 1`),
    ).toEqual([
      {
        id: '18446744073709551615',
        amount: '12345678901234567890.123456789',
        day: '1900-02-28',
        at: '2026-07-01 11:00:00.123456',
        note: AWKWARD,
        paid: datasource === 'mysql' ? 1 : true,
      },
      { id: '2', amount: null, day: null, at: null, note: null, paid: null },
    ]);
  });

  test('runs any statement for each record, with attributes, variables and lists', async () => {
    const attributes = [{ name: 'Twice', type: 'integer', expression: 'do($one = 1, 2)' }];
    const condition =
      'note in ({["x", in.Note]}) and at in ({[in.At]}) and day in ({[in.Day, _NULL]}) and id not in ({[]})';
    await exporter(`update kinds set amount = {_out.Twice + $one} /* {not this} */ where ${condition}`, { attributes });
    await run(name);
    expect(await query(`select ${asText('amount')} from kinds where amount is not null`)).toEqual([
      { amount: '3.000000000' },
    ]);
    await exporter('delete from kinds', { pipes: [], inputMultiplier: '[1]' });
    await run(name);
    expect(await query('select * from kinds')).toEqual([]);
  });

  test('keeps nothing of an export that fails, fails the run, and can send it again', async () => {
    await query('create table once (n integer primary key); insert into once values (20000)');
    const source = {
      name: `Many ${datasource}`,
      inputMultiplier: '1..30000',
      attributes: [{ name: 'N', type: 'integer', expression: '_inputMultiplier' }],
    };
    await model({ tables: [source] });
    await exporter('insert into once (n) values ({in.N})', { pipes: push(source.name) });
    expect(await refusal(run(source.name))).toMatch(/^To \w+ failed\. \w+: (Record 20,000: )?duplicate .*20000/i);
    expect(await engine.statuses(source.name)).toEqual(['complete']);
    expect(await query('select n from once')).toEqual([{ n: 20000 }]);
    await query('delete from once');
    await sendAgain(name);
    expect(await query('select count(*) as n from once')).toEqual([{ n: '30000' }]);
    expect((await listed(name)).at(-1)).toMatchObject({ status: 'sent', records: 30000 });
    expect(await engine.strays()).toEqual([]);
  });
});

test('a statement with a mistake is refused', async () => {
  const wrong = (more: object) =>
    refusal(model({ databaseExporters: [{ name: 'Wrong', datasource: 'mysql', pipes: pull('Five'), ...more }] }));
  expect(await wrong({ statement: "insert into t values ('{in.N}')" })).toContain('Inside quotes this is only text');
  expect(await wrong({ statement: 'insert into t values ({in.M})' })).toContain('M');
  expect(await wrong({})).toContain('Statement is needed.');
  expect(await wrong({ statement: 'select 1', datasource: 'Api' })).toContain('Api is not a database.');
});

describe('an HTTP Exporter', () => {
  const exporter = (name: string, more: object) =>
    model({ httpExporters: [{ name, datasource: 'Api', pipes: pull('Five'), retries: 0, ...more }] });
  const received = () => server.received.splice(0);
  const bodies = () => received().map(({ body }) => body);
  const answer = (statusFor: (body: string) => number, reply = (body: string) => `got ${body}`) => {
    received();
    server.answer = ({ body }, response) => response.writeHead(statusFor(body)).end(reply(body));
  };

  test('escapes each value for where it stands, and data never names a credential', async () => {
    answer(() => 200);
    const headers = 'X-Note: ${in.Note}\nX-Key: %USERNAME%:%PASSWORD%\nX-Url: ${_url}';
    const body =
      '{"id": ${in.Id}, "note": ${in.Note}, "text": "<${in.Note}>", "paid": ${in.Paid}, "key": "%PASSWORD%"}';
    await exporter('Escaped', {
      pipes: pull('Kinds'),
      method: 'put',
      url: 'notes/n${in.Note}?key=%PASSWORD%',
      headers,
      body,
    });
    await run('Escaped');
    const [first, second] = received();
    const path = `/v1/notes/n${encodeURIComponent(AWKWARD)}`;
    expect([first.method, first.url]).toEqual(['PUT', `${path}?key=${encodeURIComponent(PASSWORD)}`]);
    expect(first.headers).toMatchObject({
      'x-note': Buffer.from(AWKWARD.replace('\n', ' ')).toString('latin1'),
      'x-key': `ann:${PASSWORD}`,
      'x-url': `${server.url}${path}?key=%PASSWORD%`,
      'content-type': 'application/json',
      authorization: `Basic ${btoa(`ann:${PASSWORD}`)}`,
    });
    expect(first.body).toContain('"id": 18446744073709551615,');
    expect(JSON.parse(first.body)).toMatchObject({ note: AWKWARD, text: `<${AWKWARD}>`, paid: true, key: PASSWORD });
    expect(JSON.parse(second.body)).toEqual({ id: 2, note: null, text: '<>', paid: null, key: PASSWORD });

    for (const [bodyType, written, expected] of [
      ['xml', '<n a="${in.Note}"/>', '<n a="O&apos;Neil &quot;&amp;&quot; &lt;b&gt;/..%PASSWORD%,é\\&#10;next"/>'],
      ['form', 'note=${in.Note}', new URLSearchParams({ note: AWKWARD }).toString()],
      ['text', '${in.Note}', AWKWARD],
    ]) {
      await exporter('Escaped', { pipes: pull('Kinds'), bodyType, body: written });
      await run('Escaped');
      expect(bodies()[0]).toBe(expected);
    }
  });

  test('does not send a request whose path lacks its key', async () => {
    answer(() => 200);
    const keyless = { method: 'delete', url: 'items/${if(in.N != 2, in.N)}?why=${_NULL}' };
    await exporter('Keyless', keyless);
    expect(await refusal(run('Keyless'))).toMatch(/Record 2, to .*items\/\?why=: It was not sent/);
    await exporter('Keyless', { ...keyless, onFailure: 'continue' });
    await run('Keyless');
    expect(received().map(({ url }) => url)).toEqual([1, 3, 4, 5].map((n) => `/v1/items/${n}?why=`));
    expect(await engine.values('Keyless', '_success')).toEqual(['t', 'f', 't', 't', 't']);
  });

  test('sends the record as JSON, singly or in batches that end where the URL changes', async () => {
    answer(() => 201);
    await exporter('Batched', {});
    await run('Batched');
    expect(bodies()).toEqual([1, 2, 3, 4, 5].map((n) => `{"N":"${n}"}`));
    await exporter('Batched', { batchSize: 3 });
    await run('Batched');
    expect(bodies()).toEqual(['[{"N":"1"},{"N":"2"},{"N":"3"}]', '[{"N":"4"},{"N":"5"}]']);
    await exporter('Batched', {
      batchSize: 3,
      url: '${in.N > 1}',
      body: '${in.N}',
      envelope: '{"by": "%USERNAME%", "n": [%RECORDS%]}',
    });
    await run('Batched');
    expect(await read('Batched', ['_url', '_response'])).toEqual(
      [
        ['false', '1'],
        ['true', '2,3,4'],
        ['true', '2,3,4'],
        ['true', '2,3,4'],
        ['true', '5'],
      ].map(([path, n]) => [`${server.url}/v1/${path}`, `got {"by": "ann", "n": [${n}]}`]),
    );
    await exporter('Batched', { method: 'delete', url: '${in.N}' });
    received();
    await run('Batched');
    expect(received()[4]).toMatchObject({ method: 'DELETE', url: '/v1/5', body: '' });
  });

  test('feeds a table with _success, _response and _url, and is not run again for it', async () => {
    answer(
      (body) => (body === '2' ? 422 : 200),
      (body) => (body === '3' ? 'error' : `id${body}`),
    );
    const successExpression = '_success && _response != "error" && endsWith(_url, "items")';
    const attributes = [{ name: 'N', type: 'integer', expression: 'in.N' }];
    await exporter('Replies', { url: 'items', body: '${in.N}', onFailure: 'continue', successExpression, attributes });
    const columns = { N: 'integer', _success: 'trueFalse', _status: 'integer', _response: 'string', _url: 'string' };
    const logged = Object.entries(columns).map(([name, type]) => ({
      name: name.replace('_', ''),
      type,
      expression: `in.${name}`,
    }));
    await model({ tables: [{ name: 'Log', pipes: push('Replies'), attributes: logged }] });
    expect(await run('Replies')).toContain(
      `Replies: 2 records failed. Record 2, to ${server.url}/v1/items: The server answered 422: "id2".`,
    );
    expect((await read('Log', ['N', 'success', 'status', 'response', 'url'])).slice(0, 3)).toEqual(
      [
        ['1', 't', '200', 'id1'],
        ['2', 'f', '422', 'id2'],
        ['3', 'f', '200', 'error'],
      ].map((row) => [...row, `${server.url}/v1/items`]),
    );
    await run('Log');
    expect(received()).toHaveLength(5);
  });

  test('stops at a failure, and once the record is corrected sends only the rest', async () => {
    answer((body) => (body.startsWith('-') ? 400 : 200));
    await model({ tables: [{ name: 'Payments', attributes: [{ name: 'N', type: 'integer' }] }] });
    await exporter('Pay', { pipes: push('Payments'), body: '${in.N}', headers: 'X-Nonce: ${random()}' });
    await deliver('Payments', 'N\n7\n7\n-8\n7\n');
    expect((await listed('Pay'))[0].outcome).toContain('Record 3, to');
    expect((await engine.lastActivity('run')).status).toBe('failed');
    const { id, attributes } = await table('Payments');
    const changes = [{ action: 'update', version: 3, values: new Map([[attributes[0].id, '8']]) } as const];
    await engine.services.get(ChangesService).saveTable(engine.context, { tableId: id, changes });
    expect(await run('Pay')).toContain('Pay did not repeat 2 parts that an earlier attempt had sent.');
    expect(bodies()).toEqual(['7', '7', '-8', '8', '7']);
    expect(await engine.values('Pay', '_response')).toEqual(['got 7', 'got 7', 'got 8', 'got 7']);
    await sendAgain('Pay');
    expect([bodies(), await states('Pay')]).toEqual([
      ['7', '7', '8', '7'],
      ['sent', 'sent'],
    ]);
  });

  test('goes on where it was when its worker stopped, repeating only the request in hand', async () => {
    received();
    const stopping = new AbortController();
    server.answer = ({ body }, response) =>
      body === '3' && !stopping.signal.aborted ? stopping.abort() : response.end();
    await exporter('Stopped', { body: '${in.N}' });
    await refusal(run('Stopped', { signal: stopping.signal }));
    const workers = [await engine.worker(), await engine.worker()];
    await expect.poll(() => states('Stopped'), EVENTUALLY).toEqual(['sent']);
    await Promise.all(workers.map(({ stop }) => stop()));
    expect(bodies()).toEqual(['1', '2', '3', '3', '4', '5']);
  });

  test('retries a busy server, and gives up on a silent one', async () => {
    received();
    server.answer = (_request, response) =>
      response.writeHead(server.received.length < 3 ? 429 : 200, { 'Retry-After': '0' }).end();
    await exporter('Patient', { batchSize: 5, retries: 2, timeout: 1 });
    await run('Patient');
    expect(received()).toHaveLength(3);
    server.answer = () => undefined;
    expect(await refusal(run('Patient'))).toMatch(/silent for 1 second\. The request may have arrived/);
    expect(received()).toHaveLength(1);
  });

  test('is refused where its fields do not fit', async () => {
    expect(await refusal(exporter('Unfit', { url: '${_url}' }))).toContain('_url');
    expect(await refusal(exporter('Unfit', { body: '${_url + in.N}' }))).toContain('cannot also read the record');
    expect(await refusal(exporter('Unfit', { bodyType: 'xml' }))).toContain('Body is needed');
    expect(await refusal(exporter('Unfit', { batchSize: 2, envelope: '[]' }))).toContain('must hold %RECORDS%');
    expect(await refusal(exporter('Unfit', { successExpression: 'in.N' }))).toContain('"in" has no meaning');
  });
});
