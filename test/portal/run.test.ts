import { expect, test } from 'vitest';
import { ChangesService } from '../../src/changes/changes.service.js';
import { expectAccessible } from '../support/browser.js';
import { HTMX } from '../support/portal.js';
import { cells, HOSTILE, link, numbered, testScreens, words } from './screens.js';

const screens = await testScreens();
const { load, apply, idOf, rows, work } = screens;
const designer = await screens.signIn('Designer');
const open = async (path: string) => (await designer.get(path, HTMX)).text;
const run = async (id: number, form = {}) => (await designer.post(`/tables/${id}/run`, form)).location!;
const N = { name: 'N', type: 'integer', expression: 'in.N' };

test.each([3, 20_000])('a run of %i records shows its match counts, and opens the unmatched', async (count) => {
  await load('Lines', `N,Code\n${numbered(count, (n) => `${n},${n === 2 ? HOSTILE.replaceAll('"', '') : 'a'}`)}`);
  await load('Codes', 'Code,Rate\na,1');
  await apply({
    name: 'Rated',
    pipes: [{ from: 'Lines' }, { name: 'rate', from: 'Codes', type: 'lookup', index: { Code: 'in.Code' } }],
    attributes: [
      N,
      { name: 'Code', expression: 'in.Code' },
      { name: 'Rate', type: 'integer', expression: 'rate.Rate' },
    ],
  });
  const address = await run(await idOf('Rated'));
  await work();
  const html = await open(address);
  const [all, matched] = [count, count - 1].map((each) => each.toLocaleString('en'));
  expect(words(html)).toContain(`Read from Lines on pipe in ${all} Read from Codes on pipe rate 1 1 ${matched} 0`);
  expect(link(html, 'Roll back')).toBe(`${address.replace('console', 'runs')}/rollback`);
  const unmatched = await open(link(html, '1 record with no match on rate'));
  expect(cells(unmatched).map((row) => row.slice(0, 3))).toEqual([['2', '<script>alert(x)</script>', 'null']]);
  expect((await designer.get(link(html, '1 record').replace(/\d+$/, '999999'))).status).toBe(404);
});

test('a run that would replace manual changes asks first, and again if there are more', async () => {
  await load('Input', 'N\n1\n2');
  await apply({ name: 'Edited', auditManualChanges: true, pipes: [{ from: 'Input' }], attributes: [N] });
  const id = await idOf('Edited');
  await run(id);
  await work();
  const changes = screens.app.get(ChangesService);
  const edit = (from, to) =>
    changes.change(screens.context, id, { action: 'update', where: [['N', from]], set: [['N', to]] });
  await edit('1', '10');
  const asking = await run(id);
  expect(words(await open(asking))).toContain('Edited has 1 manual change.');
  await edit('2', '20');
  expect(await run(id, { seen: `${id}:1` })).toBe(asking);
  const address = await run(id, { seen: `${id}:2` });
  await work();
  expect(words(await open(address))).toContain('Warning: The new records of Edited replace 2 manual changes');
});

test('in a browser, periods are re-run from a date, and that run is repeated', async () => {
  const day = (offset) => new Date(Date.now() + offset * 864e5).toISOString().slice(0, 10);
  const attributes = [{ name: 'Day', type: 'date', expression: '_fromDate' }];
  await apply({ name: 'Days', period: 'daily', startDate: day(-3), inputMultiplier: '[1]', attributes });
  const id = await idOf('Days');
  await run(id);
  await work();
  const { page, centre } = await screens.browse('Designer', `/tables/${id}`);
  await centre.getByRole('link', { name: 'Run options' }).first().click();
  await centre.getByLabel('Re-run From').fill(day(-2));
  await expectAccessible(page);
  for (const name of ['Run Analysis', 'Run again']) {
    await centre.getByRole('button', { name }).click();
    await centre.getByRole('button', { name: 'Cancel' }).waitFor();
    await work();
    await centre.getByText('Rebuilt 2 periods of Days').waitFor();
  }
  await expectAccessible(page);
  expect(await rows('select from millrace.recordset where table_id = $1 and replaced_by is not null', id)).toHaveLength(
    4,
  );
});
