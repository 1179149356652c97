import { expect, test } from 'vitest';
import { behindTheModel } from '../support/behind-the-model.js';
import { expectAccessible } from '../support/browser.js';
import { HTMX } from '../support/portal.js';
import { cells, HOSTILE, link, testScreens, words } from './screens.js';

const screens = await testScreens();
const { load, apply, idOf, rows, work } = screens;
const designer = await screens.signIn('Designer');
const open = async (path: string) => (await designer.get(path, HTMX)).text;
const numbers = await load('Numbers', 'N\n2\n0');

async function computed(name: string, expression: string, from = 'Numbers') {
  await apply({ name, pipes: [{ name: 'in', from }], attributes: [{ name: 'N', type: 'integer', expression }] });
  return idOf(name);
}

const run = async (id: number) => (await designer.post(`/tables/${id}/run`)).location!;

test('a run is followed until it ends, and then shows its tables, recordsets, log and SQL', async () => {
  await computed('Doubled', 'in.N * 2');
  const id = await computed(HOSTILE, 'in.N + 1', 'Doubled');
  const address = await run(id);
  for (const path of [address, '/console']) expect(await open(path)).toMatch(/Queued.*hx-trigger="every/s);
  await work();
  const html = await open(address);
  expect(cells(html).map((row) => row.slice(0, 3))).toEqual([
    ['Doubled', 'Complete', '2'],
    [HOSTILE, 'Complete', '2'],
  ]);
  expect(words(html)).toMatch(/Run again.*Recordsets made.*Log.*Doubled: 2 records.*SQL Doubled .*select/i);
  expect(cells(await open(link(html, 'Show Data'))).map((row) => row[1])).toEqual(['5', '1']);
  const list = await open('/console');
  expect(cells(list)[0]!.slice(0, 6)).toEqual(['Run', HOSTILE, 'Complete', '0', '0', 'Test Designer']);
  for (const page of [html, list]) expect(page).not.toMatch(/<script>|hx-trigger="every/);
});

test('a failed run names its cause, and is counted as an error', async () => {
  const address = await run(await computed('Shares', '10 / in.N'));
  await work();
  expect(words(await open(address))).toMatch(/Failed.*Shares.*zero/i);
  expect(cells(await open('/console'))[0]!.slice(1, 4)).toEqual(['Shares', 'Failed', '1']);
});

test('a cancelled run makes nothing, and cannot be cancelled twice', async () => {
  const id = await computed('Unwanted', 'in.N');
  const address = await run(id);
  const editor = await screens.signIn('Editor');
  expect([(await editor.get(address)).status, (await editor.post(`${address}/cancel`)).status]).toEqual([403, 403]);
  await designer.post(`${address}/cancel`);
  await work();
  expect(words(await open(address))).toContain('Cancelled before it began');
  expect(await rows('select id from millrace.recordset where table_id = $1', id)).toEqual([]);
  expect((await designer.post(`${address}/cancel`)).status).toBe(422);
});

test('what cannot be run or found is refused', async () => {
  expect(words((await designer.post(`/tables/${numbers}/run`)).text)).toContain('nothing to run');
  expect((await designer.get('/console/999999')).status).toBe(404);
  expect((await designer.get('/console?before=x')).status).toBe(422);
});

test('in a browser, an upstream error is a link to its field, and the corrected model runs', async () => {
  const feeder = await computed('Feeder', 'in.N');
  const id = await computed('Reader', 'in.N', 'Feeder');
  const [attribute] = await rows(
    "update millrace.attribute set expression = 'in.Nope' where table_id = $1 returning id",
    feeder,
  );
  await rows(behindTheModel('update millrace."table" set revision = -revision where id = $1'), feeder);
  const field = `data-open-tab="/tabs/object/${attribute.id}?field&#x3D;expression"`;
  expect(await open(`/tables/${feeder}`)).toContain(field);
  expect((await (await screens.signIn('Viewer')).get(`/tables/${feeder}`)).text).not.toContain('data-open-tab');

  const { page, centre } = await screens.browse('Designer', `/tables/${id}`);
  await centre.getByRole('button', { name: 'Run Analysis' }).first().click();
  const error = centre.getByRole('button', { name: /Feeder, attribute N.*Nope/ });
  expect(await error.getAttribute('data-open-tab')).toBe(`/tabs/object/${attribute.id}?field=expression`);
  await expectAccessible(page);
  await computed('Feeder', 'in.N');
  await page.evaluate("document.dispatchEvent(new Event('model-changed'))");
  await centre.getByRole('button', { name: 'Run Analysis' }).click();
  await centre.getByRole('button', { name: 'Cancel' }).waitFor();
  expect(page.url()).toMatch(/\/console\/\d+$/);
  await expectAccessible(page);
  await work();
  await centre.getByRole('link', { name: 'Show Data' }).waitFor();
  await expectAccessible(page);
});

test('the console is paged', async () => {
  await rows(`insert into millrace.activity (kind, title, request, status, actor_name, finished_at)
    select 'publish', 'Old', '{}', 'complete', 'cli', now() from generate_series(1, 60)`);
  const first = await open('/console');
  const [{ total }] = await rows('select count(*)::integer as total from millrace.activity');
  expect([cells(first).length, cells(await open(link(first, 'Older'))).length]).toEqual([50, total - 50]);
});
