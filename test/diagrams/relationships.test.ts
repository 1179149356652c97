import { describe, expect, test } from 'vitest';
import { saveChanges } from '../../src/engine/changes/save.js';
import { indexSegment } from '../../src/engine/storage/indexes.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { problemsIn } from '../../src/model/problems.js';
import { TABLE_TYPE } from '../../src/table/table.type.js';
import { changing } from '../changes/support.js';
import { cells, HOSTILE, link, numbered, testScreens, words } from '../portal/screens.js';
import { EVENTUALLY, refusal, testEngine } from '../support/engine.js';
import { HTMX } from '../support/portal.js';
import { CUSTOMERS, ORDERS } from './support.js';

const portal = await testScreens();
const engine = await testEngine(portal);
const { apply, load, table, values, context, models } = engine;
const { insert, update, remove } = changing(engine);
const viewer = await portal.signIn('Viewer');
let pairs = 0;

/** A new pair of tables, with customers 1 and 2, and an order 10 of the first. */
async function pair(customers: object = {}, orders: object = {}) {
  const [parent, child] = [`Customers ${++pairs}`, `Orders ${pairs}`];
  const relationships = [{ ...ORDERS.relationships[0], refersTo: parent }];
  await apply({ ...CUSTOMERS, name: parent, ...customers }, { ...ORDERS, name: child, relationships, ...orders });
  await load(parent, 'Id,Name,Town\n1,Acme,Leeds\n2,Émile,\n');
  await load(child, 'Number,Customer,Note\n10,1,\n');
  return { parent, child };
}

async function offers(child: string, text: string) {
  const { id, attributes } = await table(child);
  const address = `/tables/${id}/attributes/${attributes[1].id}/targets?q=${encodeURIComponent(text)}`;
  return JSON.parse((await viewer.get(address)).text) as { offers: { key: string; name: string }[]; hasMore: boolean };
}

describe('a manual change', () => {
  test('cannot give a foreign key a value that names no record', async () => {
    const { parent, child } = await pair();
    const message = `Customer: ${parent} has no record with the Id 3.`;
    expect(await refusal(insert(child, { Number: 11, Customer: 3 }))).toContain(message);
    expect(await refusal(update(child, { Number: 10 }, { Customer: 3 }))).toContain(message);
    await remove(parent, { Id: 2 });
    expect(await refusal(insert(child, { Number: 11, Customer: 2 }))).toContain('has no record with the Id 2.');
    await insert(child, { Number: 11 });
    await insert(child, { Number: 12, Customer: '01' });
    expect(await values(child, 'Customer')).toEqual(['1', null, '1']);
  });

  test.each([true, false])(
    'cannot delete or re-key a record that is referred to (audited: %s)',
    async (auditManualChanges) => {
      const { parent, child } = await pair({ auditManualChanges }, { auditManualChanges });
      const because = `while 1 record of ${child} refers to it by Customer.`;
      expect(await refusal(remove(parent, { Id: 1 }))).toContain(`Id = 1: This record cannot be deleted ${because}`);
      expect(await refusal(update(parent, { Id: 1 }, { Id: 5 }))).toContain(`Id cannot be changed ${because}`);
      await update(parent, { Id: 1 }, { Name: 'Acme Ltd' });
      await update(child, { Number: 10 }, { Customer: 2 });
      await remove(parent, { Id: 1 });
      await remove(child, { Number: 10 });
      await remove(parent, { Id: 2 });
      expect(await values(parent, 'Id')).toEqual([]);
    },
  );

  test('deletes nothing and changes no key while the relationship cannot be checked', async () => {
    const { parent, child } = await pair();
    await engine.editAttribute(parent, 'Id', { type: 'string' });
    expect(await refusal(remove(parent, { Id: 1 }))).toContain(
      `cannot be deleted while the relationship Buyer of ${child} has an error: Customer has the type Integer`,
    );
    expect(await refusal(update(parent, { Id: 1 }, { Id: 9 }))).toContain('Its key cannot be changed while');
    expect(await refusal(update(child, { Number: 10 }, { Customer: 99 }))).toContain('Customer cannot be set while');
    await update(parent, { Id: 1 }, { Town: 'York' });
    await engine.editAttribute(child, 'Customer', { type: 'string' });
    expect(await refusal(remove(parent, { Id: 1 }))).toContain(`${child}, which refers to it, has not been published.`);
    await portal.work();
    expect(await refusal(remove(parent, { Id: 1 }))).toContain(`while 1 record of ${child} refers to it`);
    await remove(parent, { Id: 2 });
    expect(await values(parent, 'Id')).toEqual(['1']);
  });

  test('is judged as a whole, across its tables', async () => {
    const { parent, child } = await pair();
    const [customers, orders] = [await table(parent), await table(child)];
    const typed = ({ attributes }: typeof orders, ...texts: string[]) =>
      new Map(texts.map((text, at) => [attributes[at].id, text]));
    const save = (forParent, forChild) =>
      saveChanges(context, models.source, {
        tables: [
          { tableId: customers.id, changes: forParent },
          { tableId: orders.id, changes: forChild },
        ],
      });
    const first = { action: 'delete', version: 1 };
    const order = (customer: string) => ({ action: 'insert', values: typed(orders, `2${customer}`, customer) });
    expect(await refusal(save([{ action: 'delete', version: 2 }], [order('2')]))).toContain('cannot be deleted');
    await save([{ action: 'insert', values: typed(customers, '7') }], [order('7')]);
    await save([first], [first]);
    // The key stays, though on another record.
    await save(
      [
        { action: 'delete', version: 3 },
        { action: 'insert', values: typed(customers, '7', 'New') },
      ],
      [],
    );
    expect([await values(parent, 'Id'), await values(child, 'Customer')]).toEqual([['2', '7'], ['7']]);
  });

  test.each(['the reference', 'the deletion'])('waits for %s that is under way, and is then refused', async (first) => {
    const { parent, child } = await pair();
    const saves = [() => insert(child, { Number: 11, Customer: 2 }), () => remove(parent, { Id: 2 })];
    if (first === 'the deletion') saves.reverse();
    // The first stops between its check and its write.
    const held = await engine.hold(first === 'the deletion' ? parent : child);
    const earlier = saves[0]();
    await held.reached();
    const later = refusal(saves[1]());
    await expect.poll(engine.waiting, EVENTUALLY).toBe(2);
    await held.release();
    await earlier;
    expect(await later).toContain(first === 'the deletion' ? 'has no record with the Id 2' : 'cannot be deleted');
  });

  test('holds a table that refers to itself, by its UID', async () => {
    await apply({
      name: 'Staff',
      defaultDataRange: 'all',
      attributes: [{ name: 'Name' }, { name: 'Boss', type: 'integer' }],
      relationships: [{ name: 'Boss', foreignKey: 'Boss', refersTo: 'Staff', key: 'UID' }],
    });
    await insert('Staff', { Name: 'Ada' });
    await insert('Staff', { Name: 'Bo', Boss: 1 });
    await update('Staff', { Name: 'Ada' }, { Boss: 1 });
    expect(await refusal(insert('Staff', { Boss: 99 }))).toContain('Staff has no record with the UID 99.');
    expect(await refusal(remove('Staff', { Name: 'Ada' }))).toContain('1 record of Staff refers to it by Boss');
    await remove('Staff', { Boss: 1 });
    expect(await values('Staff', 'Name')).toEqual([]);
  });

  test('sees only the latest picture of a Latest table', async () => {
    const { parent, child } = await pair({ defaultDataRange: 'latest' }, { defaultDataRange: 'latest' });
    await load(parent, 'Id,Name,Town\n1,Acme,\n3,New,\n');
    expect(await refusal(insert(child, { Number: 11, Customer: 2 }))).toContain('has no record');
    await load(child, 'Number,Customer,Note\n10,3,\n');
    await remove(parent, { Id: 1 });
    expect(await refusal(remove(parent, { Id: 3 }))).toContain('cannot be deleted');
  });

  test.each([
    ['Id', 'latest'],
    ['Id', 'none'],
    ['UID', 'latest'],
  ])('is checked among many records, by %s with the Index Scheme %s', async (key, indexScheme) => {
    const [parent, child] = [`Many by ${key} ${indexScheme}`, `Referring by ${key} ${indexScheme}`];
    const relationships = [{ name: 'Buyer', foreignKey: 'Customer', refersTo: parent, key }];
    await apply({ ...CUSTOMERS, name: parent, indexScheme }, { ...ORDERS, name: child, indexScheme, relationships });
    await load(parent, `Id,Name,Town\n${numbered(20_000, (n) => `${n},Name ${n},`)}`);
    await load(child, `Number,Customer,Note\n${numbered(3000, (n) => `${n},${(n % 1000) + 1},`)}`);
    const { rows } = await engine.pool.query('select id from millrace.segment where recordset_id is not null');
    for (const { id } of rows) await indexSegment(context.db, id);
    await remove(parent, { Id: 19_999 });
    await update(child, { Number: 6 }, { Customer: 20_000 });
    expect(await refusal(remove(parent, { Id: 7 }))).toContain('while 2 records');
    expect(await refusal(remove(parent, { Id: 20_000 }))).toContain('while 1 record');
    expect(await refusal(insert(child, { Number: 0, Customer: 19_999 }))).toContain('has no record');
    expect((await viewer.get(`/tables/${(await table(child)).id}`)).text).toContain('>Name 20000</a>');
    const found = await offers(child, '77');
    expect([found.offers[0], found.offers.length, found.hasMore]).toEqual([{ key: '77', name: 'Name 77' }, 20, true]);
  });
});

test('an import or a rollback may leave a key that names nothing, which is marked and stops no other correction', async () => {
  const { parent, child } = await pair();
  await load(child, 'Number,Customer,Note\n11,9,\n');
  await update(child, { Number: 11 }, { Note: 'Who is this?' });
  await insert(parent, { Id: 4 });
  await insert(child, { Number: 12, Customer: 4 });
  await engine.rollback(parent);
  const { id } = await table(child);
  expect((await viewer.get(`/tables/${id}`)).text.match(/key-cell dangling/g)).toHaveLength(2);
  expect(words((await viewer.get(`/tables/${id}/records/2`)).text)).toContain(`${parent} has no record with this Id.`);
});

test('a foreign key is shown by the Display Name, and found by it', async () => {
  const { parent, child } = await pair();
  await insert(parent, { Id: 12, Name: HOSTILE });
  await insert(parent, { Id: 3, Name: 'The 100% Acme' });
  await insert(child, { Number: 11, Customer: 12 });
  const { id } = await table(child);
  const grid = (await viewer.get(`/tables/${id}`)).text;
  expect(cells(grid).map((row) => row[2])).toEqual(['Acme Leeds', HOSTILE]);
  expect(grid).not.toContain(HOSTILE);
  expect(link((await viewer.get(`/tables/${id}/records/1`)).text, 'Acme Leeds')).toBe(
    `/tables/${(await table(parent)).id}/records/1`,
  );
  const keys = async (text: string) => (await offers(child, text)).offers.map(({ key }) => key);
  expect(await keys('')).toEqual(['12', '1', '2', '3']);
  expect(await keys('ACME')).toEqual(['1', '3']);
  expect(await keys('leeds ac')).toEqual(['1']);
  expect(await keys('éMI')).toEqual(['2']);
  expect(await keys('2')).toEqual(['2', '12']);
  expect(await keys('%')).toEqual(['3']);
  expect(await keys("'")).toEqual([]);
  expect((await viewer.get(`/tables/${id}/attributes/1/targets`)).status).toBe(404);
});

test("a record's form lists the records that refer to it, a page at a time", async () => {
  const { parent, child } = await pair();
  await load(child, `Number,Customer,Note\n${numbered(11, (n) => `${100 + n},1,<b>`)}`);
  const address = `/tables/${(await table(parent)).id}/records`;
  expect((await viewer.get(`${address}/1`)).text).toContain(`hx-get="${address}/1/related"`);
  const first = (await viewer.get(`${address}/1/related`, HTMX)).text;
  expect(words(first)).toContain(`${child} by Customer 12 records 1 to 10`);
  expect(cells(first).slice(0, 2)).toEqual([
    ['10', 'null'],
    ['101', '<b>'],
  ]);
  const by = (await table(child)).relationships[0].id;
  const second = (await viewer.get(`${address}/1/related?by=${by}&skip=10`, HTMX)).text;
  expect(cells(second).map(([number]) => number)).toEqual(['110', '111']);
  expect(words((await viewer.get(`${address}/2/related`, HTMX)).text)).toContain(
    `No record of ${child} refers to this one.`,
  );
});

describe('a definition', () => {
  test.each([
    [{ foreignKey: 'Note' }, 'Note has the type String, not Integer like Id of Customers. Make them the same.'],
    [{ key: 'Name' }, 'The key must tell the records of Customers apart: choose Id or UID.'],
    [{ key: undefined }, 'choose Id or UID'],
    [{ key: 'Idd' }, 'There is no attribute "Idd".'],
    [{ refersTo: 'Nowhere' }, 'There is no table "Nowhere".'],
    [{ refersTo: 'Lines', key: 'UID' }, 'Nothing tells the records of Lines apart.'],
    [{ foreignKey: undefined }, 'Choose a stored attribute of Orders.'],
    [{ refersTo: 'Orders', foreignKey: 'Number', key: 'Number' }, 'Number cannot refer to itself.'],
  ])('is refused in a model file: %j', async (change, message) => {
    const relationships = [{ ...ORDERS.relationships[0], ...change }];
    const lines = { name: 'Lines', attributes: [{ name: 'Text' }] };
    expect(await refusal(apply(CUSTOMERS, lines, { ...ORDERS, relationships }))).toContain(message);
  });

  test('keeps its ends from being deleted, follows renames, and reports a key that is one no longer', async () => {
    const { parent, child } = await pair();
    const designer = await portal.signIn('Designer');
    const customers = await table(parent);
    for (const id of [customers.id, customers.attributes[0].id, (await table(child)).attributes[1].id]) {
      expect(await refusal(engine.services.get(ObjectsService).remove(context, id))).toContain('relationship Buyer');
    }
    await engine.editAttribute(parent, 'Id', { name: 'Account' });
    for (const name of [parent, child]) {
      const tab = words((await designer.get(`/tabs/table/${(await table(name)).id}`, HTMX)).text);
      expect(tab).toMatch(
        new RegExp(`ERDs .* Relations .*Buyer Customer names Account of ${parent} .* Analysis Models`),
      );
    }
    await engine.editAttribute(parent, 'Account', { primaryKey: false });
    const problems = problemsIn(await models.current(context), TABLE_TYPE, await table(child));
    expect(problems).toMatchObject([{ property: 'keyId' }]);
  });
});
