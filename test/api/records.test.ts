import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { Validator } from '@seriousme/openapi-schema-validator';
import express from 'express';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TokensService } from '../../src/access/tokens.service.js';
import { apiEntrance } from '../../src/api/entrance.js';
import { isApi, ROLES, ROUTES } from '../access/listed-routes.js';
import { EVERY_FIELD } from '../model/every-field.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { json, testApi } from './client.js';

const { portal, document, ajv, as, clientWith } = await testApi();
const [api, viewer] = [await as('Designer'), await as('Viewer')];

await api.ok(
  'POST /model',
  `millrace: 1
tables:
  - name: Kinds
    defaultDataRange: all
    attributes:
      - { name: Name, primaryKey: true }
      - { name: Count, type: integer }
      - { name: Amount, type: decimal, significantFigures: 38, decimalPlaces: 10 }
      - { name: Rate, type: float }
      - { name: Day, type: date }
      - { name: At, type: datetime }
      - { name: Done, type: trueFalse }
  - name: Plain
    auditManualChanges: false
    attributes: [{ name: Name }]
  - name: Sales
    defaultDataRange: all
    attributes: [{ name: N, type: integer }, { name: Region }, { name: Net, type: decimal, decimalPlaces: 2 }]
    filters:
      - { name: Over, all: [{ attribute: Net, is: greaterThan, expression: _prompt.Least }] }
      - { name: North, all: [{ attribute: Region, is: equals, value: north }] }
    sortOrders: [{ name: Newest, sort: [N desc] }]
    views:
      - { name: Northern, attributes: [N, Region], backgroundFilter: North }
      - { name: By region, attributes: [Region, { attribute: Net, aggregate: sum, label: Total }] }
`,
);
const SALES = Array.from({ length: 1200 }, (_, at) => ({
  N: at + 1,
  Region: at % 2 ? 'south' : 'north',
  Net: `${at}.50`,
}));
await api.ok('POST /tables/Sales/changes', { changes: SALES.map((values) => ({ action: 'insert', values })) });

const numbers = (page) => page.records.map(({ values }) => Number(values.N));
const sales = (query: string) => viewer.ok(`GET /tables/Sales/records?${query}`);
const where = (attribute: string, is: string, value: unknown) => ({ all: [{ attribute, is, value }] });

describe('signing in', () => {
  test('every route needs a token whose role holds its privilege, and a cookie is none', async () => {
    const { cookie, csrfToken } = await portal.signIn('Administrator');
    const clients = [viewer, await as('Editor'), api, await as('Administrator')];
    for (const [route, needs] of Object.entries(ROUTES).filter(([route]) => isApi(route))) {
      const [method = '', path = ''] = route.replace(' /api', ' ').replace(/:\w+/g, '999').split(' ');
      const stranger = await clientWith('').send(method, path, undefined, { cookie, 'X-CSRF-Token': csrfToken });
      expect([stranger.status, stranger.headers.get('www-authenticate')], route).toEqual([
        401,
        'Bearer realm="Millrace"',
      ]);
      for (const [at, privileges] of Object.values(ROLES).entries()) {
        const { status } = await clients[at]!.send(method, `${path}?unknown=1`);
        expect(status, `${route} with ${privileges.join()}`).toBe(privileges.includes(needs) ? 422 : 403);
      }
    }
  });

  test('a token counts only in the header, only while it is good, and not in the portal', async () => {
    const own = await as('Viewer');
    expect(await clientWith('').refusal(`GET /tables?access_token=${own.token}`)).toMatch(/^401 .*header/);
    expect(await clientWith('millrace_wrong').refusal('GET /tables')).toMatch(/^401 .*unknown, revoked or expired/);
    expect((await portal.visitor().get('/account', { Authorization: `Bearer ${own.token}` })).status).toBe(303);
    await own.ok('GET /tables');
    await portal.pool.query(
      'update millrace.api_token set expires_at = now() where id = (select max(id) from millrace.api_token)',
    );
    expect(await own.refusal('GET /tables')).toMatch(/^401/);
  });
});

test('the OpenAPI document is valid, and so is each of its schemas', async () => {
  const served = await viewer.ok('GET /openapi.json');
  const validator = new Validator();
  expect(await validator.validate(served)).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  for (const [name, schema] of Object.entries(document.components.schemas))
    expect(ajv.validateSchema(schema as object), `${name}: ${ajv.errorsText()}`).toBe(true);
  const ids = Object.values(served.paths).flatMap((methods) => Object.values(methods).map((each) => each.operationId));
  expect(new Set(ids).size).toBe(Object.keys(ROUTES).filter(isApi).length);
  expect(Object.keys(served.components.schemas.table.properties)).toContain('outputFilter');
});

describe('reading', () => {
  test('tables are listed and described', async () => {
    expect((await viewer.ok('GET /tables')).tables.map(({ name }) => name)).toEqual(['Kinds', 'Plain', 'Sales']);
    expect(await viewer.ok('GET /tables/sales')).toMatchObject({ name: 'Sales', views: ['Northern', 'By region'] });
  });

  test('pages give every record once, forwards and backwards', async () => {
    for (const [query, expected] of [
      ['limit=500', SALES.map(({ N }) => N)],
      ['limit=1000&sort=Net%20desc', SALES.map(({ N }) => N).reverse()],
      ['limit=250&filter=north', SALES.map(({ N }) => N).filter((N) => N % 2)],
    ] as const) {
      const [forwards, backwards] = [[await sales(query)], [await sales(`${query}&page=last`)]];
      while (forwards.at(-1).next) forwards.push(await sales(`${query}&page=${forwards.at(-1).next}`));
      while (backwards[0].previous) backwards.unshift(await sales(`${query}&page=${backwards[0].previous}`));
      expect([forwards.flatMap(numbers), backwards.flatMap(numbers)]).toEqual([expected, expected]);
      expect(forwards[0].total).toBe(expected.length);
    }
  });

  test('filters, views, sorting and totals', async () => {
    expect(numbers(await sales(`where=${json(where('N', 'in', [7, 9]))}&sortOrder=Newest`))).toEqual([9, 7]);
    expect(numbers(await sales('sort=region%20DESC&sort=N%20desc&limit=2'))).toEqual([1200, 1198]);
    const search = await viewer.ok('POST /tables/Sales/search', { view: 'Northern', where: where('N', 'lessThan', 4) });
    expect(search.records.map(({ values }) => values)).toEqual(['1', '3'].map((N) => ({ N, Region: 'north' })));
    expect((await sales('view=By%20region&sort=Total%20desc')).records[0]).toEqual({
      ...{ uid: null, version: null, state: 'active' },
      values: { Region: 'south', Total: '360300.00' },
    });
    expect(await viewer.ok('GET /tables/Sales/totals?filter=North')).toMatchObject({
      count: 600,
      totals: { Net: '359700.00', Region: null },
    });
    const first = `view=Northern&where=${json(where('N', 'equals', 1))}`;
    expect(await viewer.ok(`GET /tables/Sales/download?${first}`)).toMatch(/N,Region\r?\n1,north\r?\n$/);
    expect(await viewer.ok(`GET /tables/Sales/download?${first}&format=json`)).toEqual([{ N: '1', Region: 'north' }]);
  });

  test("a filter reaches no attribute that the view hides, and an expression is a Designer's", async () => {
    const hidden = { view: 'Northern', where: where('Net', 'lessThan', 4) };
    expect(await viewer.refusal('POST /tables/Sales/search', hidden)).toMatch(/^422 refused where: .*not show Net/);
    const computed = { where: { all: [{ attribute: 'N', is: 'equals', expression: '2 + 3' }] } };
    expect(await viewer.refusal('POST /tables/Sales/search', computed)).toMatch(/^403/);
    expect(numbers(await api.ok('POST /tables/Sales/search', computed))).toEqual([5]);
  });

  test('unsorted pages go on through a change, and sorted ones are refused', async () => {
    const [plain, sorted] = [await sales('limit=2'), await sales('limit=2&sort=Net')];
    const refusal = (query: string) => viewer.refusal(`GET /tables/Sales/records?${query}`);
    expect(await refusal(`filter=North&page=${plain.next}`)).toMatch(/^409 conflict page/);
    await api.ok(`DELETE /tables/Sales/records?match=${json({ N: 2 })}`);
    expect(numbers(await sales(`limit=2&page=${plain.next}`))).toEqual([3, 4]);
    expect(await refusal(`sort=Net&page=${sorted.next}`)).toMatch(/^409 conflict page/);
    const history = await sales(`history=true&where=${json(where('N', 'equals', 2))}`);
    expect(history.records.map(({ state }) => state).sort()).toEqual(['marker', 'superseded']);
  });
});

describe('changing', () => {
  test('no digit is lost, and nothing depends on the Locale', async () => {
    await portal.pool.query(
      behindTheModel("update millrace.system set revision = revision + 1, locale = 'de', time_zone = 'Europe/Berlin'"),
    );
    const { uid, values } = await api.ok(
      'POST /tables/Kinds/records',
      `{"values": {"Name": 1.10, "Count": 9007199254740993, "Amount": 12345678901234567890.123456789, "Rate": 1e-7,
        "Day": "2026-03-31", "At": "2026-03-31T10:00:00Z", "Done": true}}`,
    );
    expect(values).toMatchObject({
      ...{ Name: '1.10', Count: '9007199254740993', Amount: '12345678901234567890.123456789', Rate: 1e-7 },
      ...{ Day: '2026-03-31', At: '2026-03-31T12:00:00+02:00', Done: true },
    });
    const exactly = (digits: string) =>
      api.ok(
        'POST /tables/Kinds/search',
        `{"where": {"all": [{"attribute": "Count", "is": "equals", "value": ${digits}}]}}`,
      );
    expect((await exactly('9007199254740993')).records).toMatchObject([{ uid, values }]);
    expect((await exactly('9007199254740992')).records).toEqual([]);
    expect(numbers(await sales(`filter=Over&prompts=${json({ least: 1198.75 })}`))).toEqual([1200]);
    for (const [given, field] of [
      ['"Amount": 0.00000000001', 'Amount'],
      ['"Count": 1.5', 'Count'],
      ['"Count": 9223372036854775808', 'Count'],
      ['"Rate": 1e999', 'Rate'],
    ])
      expect(await api.refusal('POST /tables/Kinds/records', `{"values": {"Name": "x", ${given}}}`)).toContain(
        `422 refused values.${field}`,
      );
  });

  test.each(['Kinds', 'Plain'])('a newer version in %s is never overwritten', async (table) => {
    const records = `/tables/${table}/records`;
    const [other, first] = [
      await api.ok(`POST ${records}`, { values: { Name: 'other' } }),
      await api.ok(`POST ${records}`, { values: { Name: 'one' } }),
    ];
    const path = `${records}/${first.uid}`;
    const second = await api.ok(`PATCH ${path}`, { version: first.version, values: { Name: 'two' } });
    const late = { version: first.version, values: { Name: 'three' } };
    expect(await api.refusal(`PATCH ${path}`, late)).toMatch(/^409 conflict version: .*"two".*"three"/);
    expect(await api.refusal(`POST /tables/${table}/changes`, { changes: [{ action: 'update', ...late }] })).toMatch(
      /^409 conflict changes\[0\]\.version/,
    );
    expect(await api.refusal(`DELETE ${path}?version=${first.version}`)).toMatch(/^409/);
    expect(await api.refusal(`DELETE ${path}?version=${other.version}`)).toMatch(/^409/);
    expect(await api.ok(`GET ${path}`)).toEqual(second);
    expect((await api.ok(`GET ${records}`)).records).toContainEqual(second);
    expect(await api.ok(`DELETE ${path}?version=${second.version}`)).toMatchObject({ table, deleted: 1 });
    expect(await api.refusal(`POST /tables/${table}/changes`, { changes: [{ action: 'update', ...late }] })).toMatch(
      /^409/,
    );
  });

  test('a script that changes each page out of its own filter reaches every record', async () => {
    await api.ok('POST /model/tables', {
      name: 'Jobs',
      attributes: [{ name: 'N' }, { name: 'Done' }, { name: 'Spare' }],
    });
    // With no worker, this leaves the table for the first save to publish.
    await api.ok('DELETE /model/tables/Jobs/attributes/Spare');
    const changes = [1, 2, 3, 4, 5].map((N) => ({ action: 'insert', values: { N } }));
    await api.ok('POST /tables/Jobs/changes', { changes }, { 'Idempotency-Key': 'jobs' });
    const [query, done] = [{ limit: 2, where: { all: [{ attribute: 'Done', is: 'isNull' }] } }, [] as string[]];
    for (let page; page !== null;) {
      const { records, next } = await api.ok('POST /tables/Jobs/search', { ...query, page });
      for (const { uid, version } of records)
        done.push((await api.ok(`PATCH /tables/Jobs/records/${uid}`, { version, values: { Done: 'yes' } })).values.N);
      page = next;
    }
    expect(done).toEqual(['1', '2', '3', '4', '5']);
  });

  test('a history is paged, with its notes', async () => {
    const { uid } = await api.ok('POST /tables/Kinds/records', { values: { Name: 'told' }, note: 'First' });
    for (let Count = 1; Count <= 20; Count++)
      await api.ok('PATCH /tables/Kinds/records', { match: { Name: 'told' }, values: { Count }, note: `No. ${Count}` });
    const { versions, next } = await viewer.ok(`GET /tables/Kinds/records/${uid}/history`);
    expect(versions[0]).toMatchObject({
      state: 'active',
      by: 'Test Designer',
      note: 'No. 20',
      values: { Count: '20' },
    });
    expect(await viewer.ok(`GET /tables/Kinds/records/${uid}/history?before=${next}`)).toMatchObject({
      next: null,
      versions: [{ state: 'superseded', note: 'First' }],
    });
  });

  test('a save is all or nothing, and a retry with its key does nothing more', async () => {
    const count = async () => (await api.ok('GET /tables/Sales/totals')).count;
    const [before, key] = [await count(), { 'Idempotency-Key': 'a' }];
    const inserts = (...all: unknown[]) => ({ changes: all.map((N) => ({ action: 'insert', values: { N } })) });
    const route = 'POST /tables/Sales/changes';
    expect(await api.refusal(route, inserts(1, 'x'), key)).toMatch(/^422 refused changes\[1\]\.values\.N/);
    const twins = await Promise.all([1, 2, 3].map(() => api.ok(route, inserts(1, 2), key)));
    expect(twins).toEqual([twins[0], twins[0], twins[0]]);
    expect(await api.refusal(route, inserts(3), key)).toMatch(/^409 conflict Idempotency-Key/);
    expect(await count()).toBe(before + 2);
    await (await as('Editor')).ok(route, inserts(3), key);
    await portal.pool.query("update millrace.api_request set time = now() - interval '8 days'");
    await api.ok(route, inserts(3), key);
    expect(await count()).toBe(before + 4);
    expect((await portal.pool.query('select from millrace.api_request')).rowCount).toBe(1);
  });
});

const [PAGE, SAVE, INSERT] = ['GET /tables/Sales/records', 'POST /tables/Sales/changes', 'POST /tables/Sales/records'];
const SEARCH = 'POST /tables/Sales/search';
const nested = (depth: number) => `{"changes": ${'['.repeat(depth)}${']'.repeat(depth)}}`;

test.each<[string, unknown, string]>([
  ['GET /nothing', undefined, '404 notFound: The API has no such route.'],
  ['PUT /tables', undefined, '405 methodNotAllowed: This address takes GET'],
  ['GET /tables/%E0', undefined, '400 malformed'],
  ['GET /tables/Sale/records', undefined, '404 notFound: There is no table "Sale". Did you mean "Sales"?'],
  [`${PAGE}/99999`, undefined, '404 notFound: Sales has no such record.'],
  [`${PAGE}/x`, undefined, '422 refused uid'],
  [`${PAGE}?limt=1`, undefined, '422 refused limt: "limt" is not a parameter of this route. Did you mean "limit"?'],
  [`${PAGE}?limit=1&limit=2`, undefined, 'limit: "limit" is given more than once.'],
  [`${PAGE}?limit=1001`, undefined, 'limit: "limit" must be at most 1,000.'],
  [`${PAGE}?limit=ten`, undefined, 'limit: "limit" must be a'],
  [`${PAGE}?history=yes`, undefined, 'history: "history" must be true or false.'],
  [`${PAGE}?range=some`, undefined, 'range: "range" must be one of: latest, all.'],
  [`${PAGE}?range=all&recordset=1`, undefined, '422 refused range'],
  [`${PAGE}?page=2`, undefined, '422 refused page'],
  [`${PAGE}?sort=Nett`, undefined, 'sort: Sales has no column "Nett". Did you mean "Net"?'],
  [`${PAGE}?${'sort=N&'.repeat(21)}`, undefined, 'sort: "sort" must list at most 20.'],
  [`${PAGE}?filter=Over`, undefined, 'prompts.Least: Over asks for Least.'],
  [`${PAGE}?prompts={"Least":1}`, undefined, 'prompts: No filter here asks for "Least".'],
  [`${PAGE}?where={`, undefined, '400 malformed where: "where" is not valid JSON'],
  [`${PAGE}?where=null`, undefined, '422 refused where'],
  [`${PAGE}?where=${json(where('N', 'same', 1))}`, undefined, '422 refused where.all[0].is'],
  [`${PAGE}?where=${json(where('M', 'equals', 1))}`, undefined, 'where: Sales has no attribute "M".'],
  [`${PAGE}?where=${json(where('N', 'equals', 'x'))}`, undefined, '422 refused where'],
  [`${PAGE}?where={"all":[{"attribute":"N","is":"equals","value":null}]}`, undefined, '422 refused where'],
  ['DELETE /tables/Sales/records', undefined, 'match: "match" is missing.'],
  ['DELETE /tables/Sales/records?match={}', undefined, 'match: "match" must name an attribute.'],
  ['GET /activities/1?wait=301', undefined, 'wait: "wait" must be at most 300.'],
  ['GET /audit?user=%00', undefined, '422 refused'],
  [SEARCH, { where: { any: Array(501).fill(where('N', 'equals', 1)) } }, 'where: "where" can have up to 1,000'],
  [SEARCH, `{"where": ${'{"all": ['.repeat(21)}${']}'.repeat(21)}}`, 'nested more than 20 deep'],
  [SAVE, '{"changes": [}', '400 malformed: The body is not valid JSON'],
  [SAVE, new Uint8Array([0x22, 0xff, 0x22]), '400 malformed: The body is not UTF-8 text.'],
  [SAVE, '[]', '422 refused: The request must be an object.'],
  [SAVE, '', 'changes: "changes" is missing.'],
  [SAVE, nested(100), 'nested more than 100 deep'],
  [SAVE, nested(100_000), 'nested more than 100 deep'],
  [SAVE, ' '.repeat(10 * 2 ** 20 + 1), '413 tooLarge: The body is larger than 10 MB.'],
  [SAVE, { changes: [], notes: '' }, 'notes: "notes" is not a known key.'],
  [SAVE, { changes: [], note: 'x'.repeat(2001) }, 'note: "note" must have a length of at most 2,000.'],
  [SAVE, { changes: [{ action: 'update', values: {} }] }, 'changes[0].version: "changes[0].version" is missing.'],
  [SAVE, { changes: Array(200_001).fill({ action: 'insert', values: {} }) }, 'up to 200,000 records'],
  [INSERT, { values: { N: [1] } }, '422 refused values.N'],
  [INSERT, { values: { Nett: 1 } }, 'values: Sales has no attribute "Nett".'],
  [INSERT, '{"values": {"N": 1, "N": 2}}', '400 malformed'],
  [INSERT, '{"values": {"__proto__": "x"}}', '400 malformed'],
  [INSERT, { values: { Region: 'a\0' } }, 'cannot be stored'],
])('refusal %#: %s', async (route, body, expected) => {
  expect(await api.refusal(route, body)).toContain(expected);
});

test('a long key, a long address and a large download are refused', async () => {
  expect(await api.refusal(SAVE, { changes: [] }, { 'Idempotency-Key': 'k'.repeat(201) })).toMatch(/^422 .*up to 200/);
  expect((await fetch(`${portal.baseUrl}/api/tables?${'x'.repeat(17_000)}`)).status).toBe(431);
  await portal.pool.query(
    behindTheModel('update millrace.system set revision = revision + 1, table_download_limit = 10'),
  );
  expect(await api.refusal('GET /tables/Sales/download')).toMatch(/^422 .*Table Download Limit/);
});

test('an account that is past its rate is told how long to wait, and others carry on', async () => {
  const server = express()
    .use(apiEntrance(portal.app.get(TokensService), 2), (_request, response) => void response.json({}))
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const ask = ({ token }: typeof api) =>
    fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}/tables`, {
      headers: { Authorization: `Bearer ${token}` },
    });
  const replies = [await ask(api), await ask(api), await ask(api), await ask(viewer)];
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 429, 200]);
  expect((await replies[2].json()).error).toMatchObject({
    code: 'tooMany',
    message: expect.stringContaining('2 requests a minute'),
  });
  expect(Number(replies[2].headers.get('Retry-After'))).toBeGreaterThan(0);
  expect((await api.send('GET', '/tables')).headers.get('X-RateLimit-Limit')).toBe('300000');
});

test('a document of every type, put back as it was read, changes nothing', async () => {
  const client = await as('Administrator');
  await client.ok('POST /model', EVERY_FIELD);
  const { tables } = await client.ok('GET /model/tables');
  for (const collection of Object.keys(document.paths).filter((path) => /^\/model\/.*[^}]$/.test(path))) {
    const found = [];
    for (const path of new Set(tables.map(({ name }) => collection.replace('{table}', encodeURIComponent(name))))) {
      const [documents] = Object.values(await client.ok(`GET ${path}`)) as { name: string }[][];
      found.push(...documents.map((each) => ({ path: `${path}/${encodeURIComponent(each.name)}`, each })));
    }
    expect(found, collection).not.toEqual([]);
    const fullest = found.sort((a, b) => JSON.stringify(b.each).length - JSON.stringify(a.each).length).slice(0, 3);
    for (const { path, each } of fullest) expect((await client.ok(`PUT ${path}`, each)).changes, path).toEqual([]);
  }
});
