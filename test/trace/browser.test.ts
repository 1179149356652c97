import { expect, test } from 'vitest';
import { TokensService } from '../../src/access/tokens.service.js';
import { ChangesService } from '../../src/changes/changes.service.js';
import { DemoService } from '../../src/demo/demo.service.js';
import { RunsService } from '../../src/run/runs.service.js';
import { cells, HOSTILE, link, numbered, testScreens, words } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';

const { app, context, apply, browse, idOf, load, rows, signIn } = await testScreens();
await app.get(DemoService).install(context);
const [summary, rates] = [await idOf('Summary'), await idOf('Rates')];
await app.get(ChangesService).change(context, rates, {
  ...{ action: 'update', where: [['Currency', 'GBP']], set: [['Rate', '1.5']], note: HOSTILE },
});
await app.get(RunsService).run(context, { tableId: summary, force: false });

test("a demo total is followed to a file's line and to a manual edit", async () => {
  const { page, centre } = await browse('Viewer', `/tables/${summary}`);
  const faults: string[] = [];
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  const heading = (name: string | RegExp) => centre.getByRole('heading', { name, level: 2 }).waitFor();
  const pipe = (name: string) => centre.getByRole('region', { name: `Records of ${name}`, exact: true });

  await centre
    .getByRole('row', { name: /Matched/ })
    .locator('td')
    .nth(2)
    .click();
  await page.keyboard.press('Alt+T');
  await heading(/^BilledGBP is/);
  expect(await centre.locator('.trace-expression').innerText()).toBe('sum(in.BilledGBP)');
  await expectAccessible(page);
  await centre.getByRole('link', { name: 'Next' }).click();
  await centre.getByText(/Page 2 of/).waitFor();

  await pipe('in')
    .getByRole('row', { name: /GBP \d/ })
    .first()
    .locator('td.read a')
    .click();
  await centre.getByRole('rowheader', { name: 'rate.Rate' }).waitFor();
  expect(await centre.locator('.trace-values').innerText()).toMatch(/_out.Billed\s+[\d.]+\s+rate.Rate\s+1.5/);
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.reload();
  await expectAccessible(page);

  await pipe('inv').locator('td.read a').last().click();
  await heading(/^Amount is/);
  expect(await centre.locator('.trace-origin').innerText()).toMatch(/From line \d+ of invoices.csv/);

  await centre.getByRole('link', { name: 'Reconciliation · BilledGBP' }).click();
  await pipe('rate').locator('td.read a').click();
  await heading(/^Rate is 1.5/);
  expect(await centre.locator('.trace-origin').innerText()).toContain('Changed by cli');
  expect(await centre.locator('.version-note').innerText()).toBe(HOSTILE);
  await expectAccessible(page);
  await centre.getByRole('link', { name: 'Trace the version before' }).click();
  await centre.getByText('rates.csv').waitFor();

  await centre.getByRole('link', { name: 'Record and History' }).click();
  await centre.getByRole('link', { name: 'Trace Name' }).click();
  await centre.getByText('1 later manual change to the record left this value as it was.').waitFor();
  expect(faults).toEqual([]);
});

test("a running total's own input is shown on every page of its set", async () => {
  await load('Moves', `Qty\n${numbered(60)}\n`);
  const attributes = [{ name: 'Sum', type: 'integer', cached: true, expression: '_cache.Sum + _current.Qty' }];
  await apply({ name: 'Running', type: 'calculateBySet', pipes: [{ name: 'in', from: 'Moves' }], attributes });
  const tableId = await idOf('Running');
  await app.get(RunsService).run(context, { tableId, force: false });
  const viewer = await signIn('Viewer');
  const { text } = await viewer.get(`/tables/${tableId}/trace/52`);
  expect(cells(text).slice(0, 2)).toEqual([
    ['Its own', '52'],
    ['1', '1'],
  ]);
  expect(cells((await viewer.get(link(text, 'Next'))).text)).toEqual([
    ['51', '51'],
    ['52 Its own', '52'],
  ]);
});

test('an address that names no step is refused', async () => {
  const viewer = await signIn('Viewer');
  const step = `/tables/${summary}/trace`;
  for (const path of ['x', '1e3', '999999', '1-2', '1-999999999-1', '1?attribute=999999'])
    expect((await viewer.get(`${step}/${path}`)).status, path).toBe(404);
  expect((await viewer.get(`${step}/1?page=0`)).status).toBe(422);
  const { text } = await viewer.get(`${step}/1?from=junk_${rates}.1_9999.1`);
  expect(words(text)).toContain('Where this record came from');
  expect(link(text, 'Trace record 1')).toMatch(/trace\/\d+\?from=/);
});

test('the API gives a step at a time, and pages it', async () => {
  const viewer = await signIn('Viewer');
  const [{ id }] = await rows('select max(id) as id from millrace.user_account');
  const token = await app.get(TokensService).create(context, id, 'Script', null);
  const get = async (path: string) => {
    const { status, text } = await viewer.get(`/api/tables/${path}`, { Authorization: `Bearer ${token}` });
    return { status, ...JSON.parse(text) };
  };
  const { version, values } = (await get('Summary/records')).records.find((each) => each.values.Status === 'Matched');
  const step = await get(`Summary/trace/${version}?attribute=OwedGBP&limit=2&pipe=in&offset=3`);
  expect(step).toMatchObject({
    ...{ record: values, expression: 'sum(in.OwedGBP)' },
    pipes: [{ pipe: 'in', total: Number(values.Invoices), offset: 3, listed: 2 }],
    inputs: [{ unopened: true }, { unopened: true }],
  });
  const next = await get(`${step.inputs[0].table}/trace/${step.inputs[0].id}?depth=2`);
  expect(next.inputs[0]).toMatchObject({ pipe: 'inv', file: 'invoices.csv' });
  for (const query of ['offset=1', 'pipe=nope', 'depth=0', 'attribute=nope'])
    expect((await get(`Summary/trace/${version}?${query}`)).status, query).toBe(422);
});
