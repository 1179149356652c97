import { expect, test } from 'vitest';
import { CopyService } from '../../src/model-file/copy.service.js';
import { locate } from '../../src/model/locate.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { usersOf } from '../../src/model/used-by.js';
import { offersTo } from '../../src/table/from-inputs.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { EVENTUALLY, refusal, testEngine } from '../support/engine.js';
import { signInOn, testPortal } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';

const portal = await testPortal();
const engine = await testEngine(portal);
const { context, models, modelFiles } = engine;
const applyFile = (content: object) => modelFiles.apply(context, JSON.stringify({ millrace: 1, ...content }), 'm.json');
const names = async (table: string) => (await engine.table(table)).attributes.map(({ name }) => name);

await applyFile({
  sequences: [{ name: 'Tickets' }],
  tables: [
    {
      name: 'Sales',
      application: 'Finance',
      attributes: [
        { name: 'Shop', length: 5 },
        { name: 'Net "A"', type: 'decimal', decimalPlaces: 2 },
        { name: 'Note' },
      ],
    },
    {
      name: 'Running',
      pipes: [
        { name: 'in', from: 'Sales', sort: ['Note'] },
        { name: 'old', from: 'Running', type: 'lookup', index: { Shop: 'in.Shop' } },
      ],
      attributes: [
        { name: 'Shop', expression: 'in.Shop' },
        { name: 'Net', type: 'decimal', expression: 'in."Net \\"A\\"" + sum(old.Net) // not in.Note' },
        { name: 'Ticket', type: 'integer', expression: 'nextValue("tickets")' },
      ],
    },
  ],
});
await engine.load('Sales', 'Shop,"Net ""A""",Note\na,1.50,x\na,2.25,y\nb,4,z\n');

test('Used By lists the fields and expressions that name an object, and no comment', async () => {
  const model = await models.current(context);
  const sales = await engine.table('Sales');
  const users = (id: number) =>
    usersOf(model, locate(model, id)).map(
      ({ object, fields }) => `${object.name}: ${fields.map(({ label }) => label)}`,
    );
  expect(users(sales.id)).toEqual(['in: From']);
  expect(sales.attributes.slice(0, 3).map(({ id }) => users(id))).toEqual([
    ['Shop: Expression', 'old: Index'],
    ['Net: Expression'],
    ['in: Sort'],
  ]);
  expect(users([...model.sequences.keys()][0])).toEqual(['Ticket: Expression']);
  expect(users(sales.applicationId!)).toEqual(['Sales: Application']);
});

test('a model file makes the application that it names, which cannot be deleted while it holds anything', async () => {
  expect(await modelFiles.dump(context)).toMatch(/applications:\n {2}- name: Finance\n.*application: Finance/s);
  const { applicationId } = await engine.table('Sales');
  expect(await refusal(engine.services.get(ObjectsService).remove(context, applicationId!))).toContain(
    'Sales: Application names the application Finance',
  );
});

test('a copy has the definition and no records, and its pipe to itself leads to the copy', async () => {
  const copies = engine.services.get(CopyService);
  await engine.run('Running');
  const original = await engine.table('Running');
  await copies.copy(context, original.id);
  await copies.copy(context, original.id);
  const copy = await engine.table('Running copy 2');
  expect(copy.pipes.map(({ sourceId }) => sourceId)).toEqual([original.pipes[0].sourceId, copy.id]);
  expect(copy.pipes[1].index[0].attributeId).toBe(copy.attributes[0].id);
  expect(await engine.table('Running')).toEqual(original);
  await engine.run('Running copy 2');
  expect(await engine.values('Running copy 2', 'Net')).toEqual(['1.50', '2.25', '4']);
  await copies.copy(context, copy.attributes[0].id);
  await copies.copy(context, copy.pipes[1].id);
  expect(await names(copy.name)).toEqual(['Shop', 'Shop copy', 'Net', 'Ticket']);
  expect((await engine.table(copy.name)).pipes.map(({ name }) => name)).toEqual(['in', 'old', 'in2']);
});

test.each([
  ['calculate', [{ from: 'Sales' }], ['in.Shop', 'in."Net \\"A\\""', 'in.Note']],
  [
    'calculate',
    [{ from: 'Sales' }, { from: 'Running' }],
    ['_this.Shop', 'in."Net \\"A\\""', 'in.Note', 'in2.Net', 'in2.Ticket'],
  ],
  ['aggregate', [{ from: 'Sales', group: ['Shop'] }], ['_key[1]', 'sum(in."Net \\"A\\"")']],
  ['calculateBySet', [{ from: 'Sales' }], ['_current.Shop', '_current."Net \\"A\\""', '_current.Note']],
])('each table type is offered expressions that suit it: %s', async (type, pipes, expressions) => {
  await engine.apply({ name: 'Offered', type, pipes, attributes: [{ name: 'One', expression: '1' }] });
  const offers = offersTo(await models.current(context), await engine.table('Offered'));
  const suggested = offers.filter((offer) => offer.suggested).map(({ attribute }) => attribute);
  expect(suggested.map(({ expression }) => expression)).toEqual(expressions);
});

test('attributes are taken from an input, reordered by keyboard and by drag, and the table is copied', async () => {
  await engine.apply({
    name: 'Totals',
    type: 'aggregate',
    pipes: [{ from: 'Sales', group: ['Shop'] }],
    attributes: [{ name: 'Lines', type: 'integer', expression: '_count' }],
  });
  const page = await (await launchBrowser()).newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(`${portal.baseUrl}/tabs/object/${(await engine.table('Totals')).id}`);
  await signInOn(page, await portal.addUser('Designer'));
  const { tab, press, heading, settled } = tabsOn(page);
  await press('Take from inputs');
  await page.getByRole('dialog').getByLabel('Shop').waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Add attributes' }).click();
  const grip = (name: string) => tab.getByRole('button', { name: `Move ${name} with` });
  await grip('Shop').waitFor();
  await settled();
  await grip('Lines').focus();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  await expect.poll(() => names('Totals'), EVENTUALLY).toEqual(['Shop', 'Net "A"', 'Lines']);
  await tab.locator('tr:nth-child(3)', { hasText: '_count' }).waitFor();
  await settled();
  await grip('Lines').dragTo(grip('Shop'));
  await expect.poll(() => names('Totals'), EVENTUALLY).toEqual(['Lines', 'Shop', 'Net "A"']);
  await engine.run('Totals');
  expect(await engine.read('Totals', ['Shop', 'Net "A"'])).toEqual([
    ['a', '3.75'],
    ['b', '4'],
  ]);
  await press('Copy');
  await heading('Totals copy');
  await page.locator('#repository').getByText('Finance').waitFor();
  await expectAccessible(page);
});
