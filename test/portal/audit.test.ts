import { describe, expect, test } from 'vitest';
import { expectAccessible } from '../support/browser.js';
import { HTMX } from '../support/portal.js';
import { cells, HOSTILE, link, testScreens, words } from './screens.js';

const screens = await testScreens();
const { rows, apply, load } = screens;
const [designer, administrator] = [await screens.signIn('Designer'), await screens.signIn('Administrator')];

const listed = async (query: string, client = designer) => cells((await client.get(`/audit?${query}`, HTMX)).text);
const configure = (fields: Record<string, string>, client = administrator) =>
  client.post('/tabs/system/configuration', { _opened: '{}', ...fields }, HTMX);

/** As the tab posts it: with what the fields held when it was opened. */
async function setZone(timeZone: string) {
  const { text } = await administrator.get('/tabs/system/configuration', HTMX);
  return configure({ _opened: words(/name="_opened" value="([^"]*)"/.exec(text)![1]), timeZone });
}

async function addEntries(count: number, objectName: string, time = '2026-06-30 23:30:00+00', changes: object[] = []) {
  await rows(
    `insert into millrace.audit_entry (time, kind, actor_name, object_type, object_name, summary, changes)
     select $3, 'change', 'Élodie', 'table', $2, 'Entry ' || n, $4 from generate_series(1, $1::integer) n`,
    count,
    objectName,
    time,
    JSON.stringify(changes),
  );
}

test('entries cannot be changed or deleted, even in SQL', async () => {
  for (const statement of [
    "update millrace.audit_entry set summary = ''",
    'delete from millrace.audit_entry',
    'truncate millrace.audit_entry',
  ])
    await expect(rows(statement)).rejects.toThrow('cannot be changed or deleted');
});

test('only an administrator sees accounts, sign-ins and the System Configuration', async () => {
  await setZone('Asia/Tokyo');
  await setZone('UTC');
  for (const path of ['/audit', '/audit/download']) {
    expect((await administrator.get(path)).text).toMatch(/(?=.*Sign-in)(?=.*Account)(?=.*Asia\/Tokyo)/s);
    expect((await designer.get(path, HTMX)).text).not.toMatch(/Sign-in|Account|Asia\/Tokyo/);
  }
  expect((await designer.get('/audit?kind=signIn')).status).toBe(422);
  expect((await designer.get('/tabs/system/configuration', HTMX)).status).toBe(403);
  expect((await configure({ timeZone: 'Asia/Tokyo' }, designer)).status).toBe(403);
  const [{ id }] = await rows("select max(id) as id from millrace.audit_entry where object_type = 'system'");
  expect((await designer.post(`/audit/${id}/restore/0`, {}, HTMX)).status).toBe(404);
});

test("the search goes by user, object, kind and day, in the system's time zone", async () => {
  await load(HOSTILE, 'A\n1\n');
  expect(await listed('kind=import&object=SCRIPT')).toEqual([
    [expect.any(String), 'cli', 'Import', HOSTILE, 'Imported 1 record from file.csv'],
  ]);
  await addEntries(1, 'Late');
  expect(await listed('user=éLO&from=2026-06-30&to=2026-06-30')).toHaveLength(1);
  expect(await listed('user=%25')).toEqual([]);
  for (const zone of ['CET', '+01:00', 'Europe/Lundon'])
    expect((await setZone(zone)).text).toContain('the name of a place');
  await setZone('europe/london');
  expect(await listed('object=Late&to=2026-06-30')).toEqual([]);
  expect((await listed('object=Late&from=2026-07-01'))[0][0]).toBe('2026-07-01 00:30:00');
  expect(words((await designer.get('/audit?from=2026-02-30')).text)).toContain('must be a date');
});

test('pages and the download have every entry once, and values stay text', async () => {
  const changes = Array.from({ length: 8 }, (_, n) => ({ label: `F${n}`, from: '=1+1', to: 'a,b' }));
  await addEntries(230, 'Many', undefined, changes);
  const seen: string[] = [];
  for (let address = '/audit?object=Many'; address;) {
    const { text } = await designer.get(address, HTMX);
    seen.push(...cells(text).map((row) => row[4]));
    address = text.includes('Older') ? link(text, 'Older') : '';
  }
  expect([seen.length, new Set(seen).size]).toEqual([230, 230]);
  expect(seen[0]).toMatch(/^Entry 230 .* Download with 2 more$/);
  const lines = (await designer.get('/audit/download?object=Many')).text.trim().split('\r\n');
  expect(new Set(lines).size).toBe(1 + 230 * 8);
  expect(lines[1]).toMatch(/Manual change,Élodie,table,Many,Entry 230,F0,'=1\+1,"a,b"$/);
});

test('the screen works in a browser, and the System Configuration opens from the shell', async () => {
  const { page, centre } = await screens.browse('Administrator', '/audit');
  await centre.getByLabel('Object').fill('late');
  await page.keyboard.press('Enter');
  await page.waitForURL(/object=late/);
  await expect.poll(() => centre.locator('tbody tr').count()).toBe(1);
  await page.getByRole('link', { name: 'Configuration' }).click();
  await page.getByLabel('Keep Logs for Days').fill('30');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'OK' }).click();
  await expect.poll(() => rows('select keep_logs_days from millrace.system')).toEqual([{ keep_logs_days: 30 }]);
});

describe('Restore', () => {
  async function restore(label: string) {
    const [{ id, changes }] = await rows(
      'select id, changes from millrace.audit_entry where changes @> $1 order by id desc limit 1',
      JSON.stringify([{ label }]),
    );
    const { status, text } = await designer.post(
      `/audit/${id}/restore/${changes.findIndex((each) => each.label === label)}`,
      {},
      HTMX,
    );
    return status === 204 ? 'Restored' : words(text);
  }
  const source = (...attributes: object[]) => ({ name: 'In', attributes });
  const out = (expression: string, pipe = {}, more = {}) => ({
    name: 'Out',
    pipes: [{ from: 'In', ...pipe }],
    attributes: [{ name: 'X', expression }],
    ...more,
  });

  test('follows a renamed attribute, and is refused where the old value no longer fits', async () => {
    await apply(source({ name: 'A' }, { name: 'B' }, { name: 'C' }), out('in.A', { sort: ['A'], group: ['C'] }));
    await apply(out('in.B'));
    await apply(source({ name: 'Z', renamedFrom: 'A' }, { name: 'B' }));
    expect(await restore('Sort')).toBe('Restored');
    expect(await rows('select jsonb_array_length(sort) as keys from millrace.pipe')).toEqual([{ keys: 1 }]);
    expect(await restore('Expression')).toMatch(/Expression cannot be restored: it would bring errors/);
    expect(await restore('Group')).toMatch(/Group cannot be restored/);
  });

  test('does not pass by a confirmation, or set what is hidden', async () => {
    for (const keepDays of [5, 50]) await apply(out('in.B', {}, { retention: { keepDays } }));
    expect(await restore('Keep for N Days')).toMatch(/where you can confirm/);
    await apply(out('in.B'));
    expect(await restore('Keep for N Days')).toMatch(/applies only to tables with Retain All Data off/);
  });
});
