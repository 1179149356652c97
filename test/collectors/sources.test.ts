import type { ServerResponse } from 'node:http';
import { describe, expect, test } from 'vitest';
import { SecretFieldsService } from '../../src/model/secret-fields.service.js';
import { httpServer, mariaDb, otherPostgres, type Received } from '../datasource/servers.js';
import { refusal } from '../support/engine.js';
import { attributes, testCollectors } from './support.js';

const PASSWORD = 'p&ss "Marker"';

const [engine, maria, postgres, api] = await Promise.all([testCollectors(), mariaDb(), otherPostgres(), httpServer()]);
const { context, model, run, read, values, statuses, load, preview, previews, idOf } = engine;

await model({
  datasources: [
    { name: 'Maria', type: 'mysql', ...maria.login, tls: 'off' },
    { name: 'Postgres', type: 'postgresql', ...postgres.login, tls: 'off' },
    { name: 'Api', type: 'http', baseUrl: `${api.url}/v1`, userName: 'ann' },
  ],
});
for (const [name, password] of [
  ['Maria', maria.password],
  ['Postgres', postgres.password],
  ['Api', PASSWORD],
] as const)
  await engine.services.get(SecretFieldsService).saveNamed(context, name, undefined, password);
await engine.models.change(context, {
  publish: 'now',
  edit: async (old) => ({ model: { ...old, system: { ...old.system, allowedHosts: [api.host] } } }),
});
await load('Wanted', 'Id,Code\n3,a&b\n1,c\n3,a&b\n9,\n5,zz\n');

/** A table `name` with the collector's attributes, unless `own` says otherwise. */
function setUp(kind: 'database' | 'http', name: string, collector: object, columns: string[], own: object = {}) {
  const taken = attributes(...columns.map((each) => `${each} = in.${each.split(' ')[0]}`));
  return model({
    [`${kind}Collectors`]: [{ name: `${name} in`, attributes: attributes(...columns), ...collector }],
    tables: [{ name, pipes: [{ name: 'in', from: `${name} in` }], attributes: taken, ...own }],
  });
}

const directed = (name: string, more: object = {}) => ({
  type: 'merge',
  pipes: [
    { name: 'want', from: 'Wanted', group: ['Id'], filter: { all: [{ attribute: 'Id', is: 'notEquals', value: 5 }] } },
    { name: 'in', from: `${name} in`, group: ['Id'], strategy: 'directed', workerSize: 2, ...more },
  ],
  attributes: attributes('Id integer = _key[1]', 'Name = in.Name'),
});

const lookingUp = (name: string, ...lines: string[]) => ({
  pipes: [
    { name: 'in', from: 'Wanted' },
    { name: 'found', from: `${name} in`, type: 'lookup', maxWorkers: 2 },
  ],
  attributes: attributes(...lines),
});

describe.each([
  ['Postgres', postgres, 'timestamp(6)'],
  ['Maria', maria, 'datetime(6)'],
])('%s', (datasource, server, timeType) => {
  const query = (name: string, statement: string, columns: string[], own?: object) =>
    setUp('database', name, { datasource, statement }, columns, own);

  test('values cross unchanged, into the table that its Preview makes', async () => {
    await server.query(`create table items (id bigint, amount decimal(38, 10), day date, at ${timeType}, name varchar(20));
      insert into items values (9223372036854775807, 1234567890123456789012345678.0123456789, '0001-02-03', '2026-03-29 01:30:00.000001', 'tab\t😀'),
        (1, null, null, null, 'it''s'), (3, 0.5, '2026-01-01', null, ''), (5, 1, null, null, 'five')`);
    await model({
      databaseCollectors: [
        {
          name: `${datasource} items`,
          datasource,
          statement: "select * from items where name <> '{x}' order by id desc",
        },
      ],
    });
    expect((await preview(`${datasource} items`)).columns.map(({ type }) => type)).toEqual([
      'integer',
      'decimal',
      'date',
      'datetime',
      'string',
    ]);
    await previews.adopt(context, await idOf(`${datasource} items`), {}, `${datasource} copy`);
    await run(`${datasource} copy`);
    expect(await read(`${datasource} copy`, ['id', 'amount', 'day', 'at', 'name'])).toEqual([
      [
        '9223372036854775807',
        '1234567890123456789012345678.0123456789',
        '0001-02-03',
        '2026-03-29 01:30:00.000001+00',
        'tab\t😀',
      ],
      ['5', '1.0000000000', null, null, 'five'],
      ['3', '0.5000000000', '2026-01-01', null, ''],
      ['1', null, null, null, "it's"],
    ]);
  });

  test('expressions are bound, and a Directed pipe asks in batches', async () => {
    await query(
      `${datasource} bound`,
      `select * from items where name in ({["it's", "' or 1=1 --"]}) or day = {toDate("2026-01-01")} order by id`,
      ['Id integer'],
    );
    await run(`${datasource} bound`);
    expect(await values(`${datasource} bound`, 'Id')).toEqual(['1', '3']);
    const name = `${datasource} keys`;
    const statement =
      'select id, concat(name, {"/" + listToString(_keyList)}, \'\') as name from items where id in ({_keyList})'.replace(
        /\{"\/"[^}]*\}/,
        (slot) => (datasource === 'Postgres' ? `${slot}::text` : slot),
      );
    await query(name, statement, ['Id integer', 'Name'], directed(name, { maxWorkers: 2 }));
    await run(name);
    expect(await read(name, ['Id', 'Name'])).toEqual([
      ['1', "it's/1,3"],
      ['3', '/1,3'],
      ['9', null],
    ]);
    expect((await preview(`${name} in`, { _keyList: '5' })).rows).toEqual([['5', 'five/5']]);
  });

  test("a look-up's statement sees the record, and a pull pipe's the Input Multiplier", async () => {
    const name = `${datasource} each`;
    const own = lookingUp(name, 'Next integer = do($step = 2, in.Id)', 'Name = found.Name');
    await query(name, 'select name from items where id = {_out.Next + $step}', ['Name'], own);
    await run(name);
    expect(await values(name, 'Name')).toEqual(['five', '', 'five', null, null]);
    await query(`${name} round`, 'select id from items where id < {_inputMultiplier} order by id', ['Id integer'], {
      inputMultiplier: '[4, 2]',
    });
    await run(`${name} round`);
    expect(await values(`${name} round`, 'Id')).toEqual(['1', '3', '1']);
  });
});

describe('a statement', () => {
  const failure = async (statement: string, column: object) => {
    await setUp('database', 'Unfit', { datasource: 'Postgres', statement, attributes: [{ name: 'X', ...column }] }, [
      'X',
    ]);
    return refusal(run('Unfit'));
  };

  test('that fails halfway, writes, or gives what does not fit leaves no visible recordset', async () => {
    expect(await failure('select 1 / (200000 - n) as x from generate_series(1, 200000) n', {})).toContain(
      'division by zero',
    );
    expect(await failure('delete from items returning id as x', {})).toContain('Postgres');
    expect(await failure('select 1 as y', {})).toContain('It has no column "X"');
    expect(await failure("select '01/02/2026' as x", { type: 'integer' })).toContain(
      'is of type Bigstring, and the attribute of type Integer',
    );
    expect(await failure('select 1.5 as x', { type: 'integer' })).toContain('gave X the value "1.5"');
    expect(await failure("select 'NaN'::numeric as x", { type: 'decimal' })).toContain('is not a finite number');
    expect(await failure('select 1.005 as x', { type: 'decimal', decimalPlaces: 2 })).toContain(
      'has more than 2 decimal places',
    );
    expect(await failure("select 'abc' as x", { length: 2 })).toContain('is longer than 2 characters');
    expect(await statuses('Unfit')).not.toContain('complete');
    expect([await postgres.query('select from items'), await engine.strays()].map(({ length }) => length)).toEqual([
      4, 0,
    ]);
  });

  test('is checked with the pipes that read it', async () => {
    const check = (statement: string, own?: object) =>
      refusal(setUp('database', 'Wrong', { datasource: 'Postgres', statement }, ['Name'], own));
    expect(await check('select {_keyList}')).toContain('only in a collector behind a Directed pipe');
    expect(await check('select {1 +')).toContain('has no closing }');
    expect(await check('select {$id}', lookingUp('Wrong', 'Name = do($id = in.Id, found.Name)'))).toContain(
      'only if an earlier attribute sets it',
    );
    await model({ sequences: [{ name: 'Tickets' }] });
    const ticket = 'Ticket integer = nextValue("Tickets")';
    for (const [statement, ...earlier] of [
      ['select {in.Id + random()}'],
      ['select {_out.Next}', ticket, 'Next integer = _out.Ticket + 1'],
      ['select {$luck}', 'Luck float = $luck = random()'],
    ])
      expect(await check(statement!, lookingUp('Wrong', ...earlier, 'Name = found.Name'))).toContain(
        'cannot depend on random() or a sequence',
      );
    const collector = { datasource: 'Postgres', statement: `select 'n' || {in.Id} as name` };
    await setUp('database', 'Ticketed', collector, ['Name'], lookingUp('Ticketed', ticket, 'Name = found.Name'));
    await run('Ticketed');
    expect(await values('Ticketed', 'Name')).toEqual(['n3', 'n1', 'n3', 'n9', 'n5']);
  });

  test("is part of the definition that its table's recordsets keep", async () => {
    for (const statement of [`select 'a' as name`, `select 'b' as name`]) {
      await setUp('database', 'Kept', { datasource: 'Postgres', statement }, ['Name']);
      await run('Kept');
    }
    const { rows } = await engine.pool.query(
      `select content #>> '{pipes,0,collector,statement}' as statement from millrace.definition where table_id = $1 order by id`,
      [await idOf('Kept')],
    );
    expect(rows.map(({ statement }) => statement)).toEqual([`select 'a' as name`, `select 'b' as name`]);
  });
});

describe('HTTP', () => {
  const json = (response: ServerResponse, body: unknown, headers = {}) =>
    response.writeHead(200, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  const parameter = ({ url }: Received, name: string) => new URL(url, api.url).searchParams.get(name);
  const items = (page: number) => (page < 3 ? [{ id: page * 2, extra: 1 }, { id: page * 2 + 1 }] : []);
  const collect = async (collector: object, answer: typeof api.answer, columns = ['Id integer'], own?: object) => {
    api.answer = answer;
    api.received.length = 0;
    await setUp('http', 'Web', { datasource: 'Api', url: 'items?a=1', ...collector }, columns, own);
    return run('Web');
  };

  test.each<[object, (request: Received, response: ServerResponse, n: number) => unknown]>([
    [
      { paging: 'linkHeader' },
      (_, response, n) =>
        json(response, items(n), n < 2 ? { link: `<?p=0>; rel="first", <?p=${n + 1}>; rel="next"` } : {}),
    ],
    [
      { paging: 'nextUrl', nextPath: 'links.next' },
      (_, response, n) => json(response, { data: items(n), links: { next: n < 2 ? `/v1/items?p=${n + 1}` : null } }),
    ],
    [
      { paging: 'cursor', nextPath: 'r/next', pagingParameter: 'p', recordPath: 'r/i' },
      (_, response, n) =>
        response.end(
          `<r>${items(n)
            .map(({ id }) => `<i id="${id}"/>`)
            .join('')}<next>${n < 3 ? n + 1 : ''}</next></r>`,
        ),
    ],
    [
      { paging: 'page', pagingParameter: 'p', startAt: 0, maximumPages: 3 },
      (_, response, n) => json(response, { total: 6, data: items(n) }),
    ],
    [
      { paging: 'offset', pagingParameter: 'p', replyType: 'csv' },
      (_, response, n) => response.end(['id', ...items(n / 2).map(({ id }) => id)].join('\n')),
    ],
  ])('follows %j', async (collector, answer) => {
    await collect(collector, (request, response) => answer(request, response, Number(parameter(request, 'p'))));
    expect(await values('Web', 'Id')).toEqual(['0', '1', '2', '3', '4', '5']);
  });

  test('refuses loops, too many pages and a failure halfway, and keeps the last picture', async () => {
    const paged = { paging: 'page', pagingParameter: 'p' };
    const endless = (request: Received, response: ServerResponse) => json(response, [{ id: parameter(request, 'p') }]);
    expect(await refusal(collect(paged, (_, response) => json(response, items(0))))).toContain(
      'Page 2 has the same records as an earlier one',
    );
    expect(await refusal(collect({ ...paged, maximumPages: 2 }, endless))).toContain('more than its Maximum Pages');
    expect(
      await refusal(
        collect({ paging: 'linkHeader' }, (_, response) => json(response, [], { link: '<?p=1>; rel=next' })),
      ),
    ).toContain('leads back');
    const failing = await refusal(
      collect(paged, (request, response) =>
        parameter(request, 'p') === '1' ? endless(request, response) : response.writeHead(403).end(`No ${PASSWORD}`),
      ),
    );
    expect(failing).toContain('items?a=1&p=2 answered with status 403');
    expect(failing).not.toContain('Marker');
    expect(await refusal(collect({ recordPath: 'data' }, (_, response) => json(response, { error: 'no' })))).toContain(
      'has no records at "data"',
    );
    expect(await refusal(collect({}, (_, response) => json(response, { error: 'no' })))).toContain(
      'no column is an attribute',
    );
    expect(await refusal(collect({ timeout: 1, retries: 0 }, () => undefined))).toContain('silent for 1 second');
    expect(await values('Web', 'Id')).toHaveLength(6);
  });

  test('asks again when the server is busy or breaks off, and keeps every digit', async () => {
    const log = await collect(
      {},
      (_, response) => {
        if (api.received.length === 1) return response.writeHead(429, { 'retry-after': '0' }).end();
        if (api.received.length === 2)
          return response.writeHead(200, { 'content-length': 99 }).write('[{"id":1}', () => response.destroy());
        return response.end('[{"id": 9223372036854775807, "sum": 0.10000000000000000001}]');
      },
      ['Id integer', 'Sum decimal', 'Absent'],
    );
    expect(await read('Web', ['Id', 'Sum'])).toEqual([['9223372036854775807', '0.10000000000000000001']]);
    expect(log).toContain('Web in: No record had Absent, so it is null throughout.');
  });

  test('escapes values for where they stand, and gives _url, _keyList and the credentials', async () => {
    const request = {
      method: 'post',
      url: '${_url}/find/${"a/b"}?q=${"x&y"}',
      headers: 'X-Key: %USERNAME% %PASSWORD%\nX-Url: ${_url}\nX-Note: ${"a\\nX-Evil: 1"}',
      body: '{"ids": ${_keyList}, "note": "${"\\"%PASSWORD%"}", "n": ${1.50}, "pw": "%PASSWORD%"}',
    };
    await collect(
      request,
      ({ body }, response) =>
        json(
          response,
          JSON.parse(body).ids.map((id: number) => ({ id, name: `n${id}` })),
        ),
      ['Id integer', 'Name'],
      directed('Web'),
    );
    expect(await values('Web', 'Name')).toEqual(['n1', 'n3', 'n9']);
    const [{ method, url, headers, body }] = api.received as [Received];
    expect([api.received.length, method, url]).toEqual([2, 'POST', '/v1/find/a%2Fb?q=x%26y']);
    expect(headers).toMatchObject({ 'x-key': `ann ${PASSWORD}`, 'x-url': api.url + url, 'x-note': 'a X-Evil: 1' });
    expect(JSON.parse(body)).toEqual({ ids: [1, 3], note: '"%PASSWORD%', n: 1.5, pw: PASSWORD });
  });

  test('a look-up asks once for each different value, and takes 404 as no match', async () => {
    const answer = ({ url }: Received, response: ServerResponse) =>
      url.endsWith('zz') ? response.writeHead(404).end() : json(response, { name: url, tags: [] });
    await collect({ url: 'codes/${in.Code}' }, answer, ['Name'], lookingUp('Web', 'Name = found.Name'));
    expect(await values('Web', 'Name')).toEqual(['/v1/codes/a%26b', '/v1/codes/c', '/v1/codes/a%26b', null, null]);
    expect(api.received).toHaveLength(3);
    expect((await preview('Web in', { 'in.Code': 'q' })).rows).toEqual([['/v1/codes/q', '[]']]);
  });
});

test.each([0, 3, 25_000])(
  'a table that only copies its collector holds what a computed one does: %i rows',
  async (count) => {
    const statement = `select n as id, n / 4.0 as amount, 'spare' as other, nullif('t' || n % 3, 't0') as name
    from generate_series(${count}, 1, -1) n`;
    const columns = ['Id integer', 'Amount decimal', 'Name'];
    const source = { datasource: 'Postgres', statement };
    const own = attributes('Label = in.Name', 'Id integer = in.Id', 'Empty date', 'Amount decimal = in.Amount');
    const [copied, computed] = [`Copied ${count}`, `Computed ${count}`];
    await setUp('database', copied, source, columns, { attributes: own });
    await setUp('database', computed, source, columns, { attributes: own, outputFilter: 'true' });
    await run(copied);
    await run(computed);
    const names = ['Label', 'Id', 'Empty', 'Amount', 'UID'];
    const records = await read(copied, names);
    expect(records).toHaveLength(count);
    expect(records).toEqual(await read(computed, names));
    const { rows } = await engine.pool.query(`
    select relname from pg_class where relnamespace = 'millrace_data'::regnamespace and relpersistence = 'u'`);
    expect([rows, await engine.strays()]).toEqual([[], []]);
  },
);
