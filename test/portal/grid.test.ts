import { expect, test } from 'vitest';
import { behindTheModel } from '../support/behind-the-model.js';
import { expectAccessible } from '../support/browser.js';
import { cells, HOSTILE, link, numbered, testScreens, words } from './screens.js';

const screens = await testScreens();
const { load, apply, idOf, rows } = screens;
const viewer = await screens.signIn('Viewer');
const designer = await screens.signIn('Designer');
const open = async (path: string) => (await viewer.get(path)).text;
const many = await load('Many', `N,Group\n${numbered(250, (n) => `${n},${n % 7 || ''}`)}`);

test('cells keep every digit, honour Decimal Places, and show text as text', async () => {
  await apply({
    name: HOSTILE,
    attributes: [
      { name: '<b>Text', type: 'bigstring' },
      { name: 'Big', type: 'integer' },
      { name: 'Money', type: 'decimal', decimalPlaces: 2 },
      { name: 'At', type: 'datetime' },
      { name: 'Ok', type: 'trueFalse' },
    ],
  });
  const long = 'x'.repeat(500);
  const lines = [
    '<b>Text,Big,Money,At,Ok',
    '<script>1</script>,9007199254740993,12345678901234567.5,2026-03-31 23:30:00,true',
    `${long},,3,,false`,
  ];
  const html = await open(`/tables/${await load(HOSTILE, lines.join('\n'))}`);
  expect(cells(html).map((row) => row.slice(0, 6))).toEqual([
    ['1', '<script>1</script>', '9007199254740993', '12345678901234567.50', '2026-03-31 23:30:00', 'true'],
    ['2', long, 'null', '3.00', 'null', 'false'],
  ]);
  expect(html).not.toMatch(/<script>|<b>/);
});

test('null, empty text and the word null differ', async () => {
  await load('One', 'N\n1');
  const texts = ['_NULL', '""', '"null"'].map((expression, n) => ({ name: `T${n}`, type: 'string', expression }));
  await apply({ name: 'Texts', pipes: [{ name: 'in', from: 'One' }], attributes: texts });
  const path = `/tables/${await idOf('Texts')}`;
  expect(words(await open(path))).toContain('No records yet');
  await designer.post(`${path}/run`);
  await screens.work();
  expect(await open(path)).toContain('<td class="null">null</td><td></td><td>null</td>');
});

test.each([0, 1, 2])('after %i clicks on a header, paging either way gives each record once', async (clicks) => {
  let html = await open(`/tables/${many}`);
  for (let click = 0; click < clicks; click++) html = await open(link(html, 'Group'));
  const walk = async (from: string, name: string): Promise<string[]> =>
    link(from, name) ? [from, ...(await walk(await open(link(from, name)), name))] : [from];
  const forwards = await walk(html, 'Next page');
  const backwards = await walk(await open(link(html, 'Last page')), 'Previous page');

  const rank = (n: number) => (clicks === 0 ? 0 : n % 7 === 0 ? 9 : clicks === 1 ? n % 7 : -(n % 7));
  const order = numbered(250)
    .split('\n')
    .map(Number)
    .sort((a, b) => rank(a) - rank(b));
  expect(forwards.flatMap(cells).map(([row, n]) => [Number(row), Number(n)])).toEqual(
    order.map((n, index) => [index + 1, n]),
  );
  expect(backwards.reverse().map(cells)).toEqual(forwards.map(cells));
  expect(words(forwards[1]!)).toContain('101–200 of 250');
  const downloaded = (await open(link(forwards[1]!, 'Download CSV'))).trim().split('\r\n').slice(1);
  expect(downloaded.map((line) => parseInt(line))).toEqual(order);
});

test('a page of records that have been replaced starts again, and says so', async () => {
  const id = await load('Replaced', `N\n${numbered(150)}`);
  const second = link(await open(`/tables/${id}`), 'Next page');
  await load('Replaced', `N\n${numbered(150)}`);
  expect(words(await open(second))).toMatch(/The records have changed.*1–100 of 150/);
});

test('Latest, All and one recordset show their own records', async () => {
  await load('Months', 'M\nJan');
  const id = await load('Months', 'M\nFeb');
  const months = async (path: string) => cells(await open(path)).map((row) => row[1]);
  const [first] = await rows('select id from millrace.recordset where table_id = $1 order by id', id);
  expect(await months(`/tables/${id}`)).toEqual(['Feb']);
  expect(await months(link(await open(`/tables/${id}`), 'All'))).toEqual(['Jan', 'Feb']);
  expect(await months(`/tables/${id}?recordset=${first.id}`)).toEqual(['Jan']);
  expect((await viewer.get(`/tables/${many}?recordset=${first.id}`)).status).toBe(404);
});

test.each([
  ['?range=newest', 422, '"range" must be latest or all'],
  ['?range=all&range=all', 422, 'more than once'],
  ['?range=all&recordset=1', 422, 'not both'],
  ['?recordset=99999999999', 422, 'whole number'],
  ['?sort=%00', 422, 'must list columns'],
  ['?widths=1', 422, 'must list columns and widths'],
  ['?where=[1]', 422, 'cannot read'],
  ['?where=["1","constructor"]', 422, 'cannot read'],
  ['?q=%00', 422, 'NUL'],
  ['?filter=999999', 404, 'does not offer that filter'],
  ['?after=5', 422, 'only in part'],
  ['?sort=999999', 404, 'not in this view'],
  ['99999', 404, 'no such table'],
  ['x', 404, 'nothing at this address'],
])('the address %s is refused', async (ending, status, message) => {
  const answer = await viewer.get(`/tables/${many}${ending}`);
  expect([answer.status, words(answer.text)]).toEqual([status, expect.stringContaining(message)]);
});

test('records are shown while a table is published, and a failure links to its field', async () => {
  const id = await load('Codes', 'Code\nabc');
  const [code] = await rows("update millrace.attribute set type = 'integer' where table_id = $1 returning id", id);
  await rows(behindTheModel('update millrace."table" set revision = -revision where id = $1'), id);
  await rows(
    "insert into millrace.activity (kind, title, table_id, request, status, actor_name) values ('publish', 'Codes', $1, '{}', 'queued', 'cli')",
    id,
  );
  expect(await open(`/tables/${id}`)).toMatch(/Publishing.*<td>abc<.*hx-trigger="every/s);
  await screens.work();
  const { text } = await designer.get(`/tables/${id}`);
  expect(words(text)).toContain('Codes cannot be published');
  expect(text).toContain(`data-open-tab="/tabs/object/${code.id}?field`);
  expect((await designer.get('/repository?q=Codes')).text).toContain('has errors');
});

test('each role gets its own buttons', async () => {
  const editor = await screens.signIn('Editor');
  const buttons = async (client: typeof viewer) =>
    words(/class="toolbar">(.*?)<\/header>/s.exec((await client.get(`/tables/${many}`)).text)![1]!);
  expect(await buttons(viewer)).toBe('Show Recordsets Download CSV Excel JSON');
  expect(await buttons(editor)).toBe('Import New record Show Recordsets Download CSV Excel JSON');
  expect(await buttons(designer)).toBe('Import New record Show Recordsets Download CSV Excel JSON Properties');
});

test('a download is named after its table, and holds no formula', async () => {
  const { headers, text } = await viewer.get(`/tables/${await load('売上 Q1/Q2', 'T\n=1+1')}/download`);
  expect(headers.get('content-disposition')).toContain(`filename*=UTF-8''${encodeURIComponent('売上 Q1_Q2.csv')}`);
  expect(headers.get('content-type')).toBe('text/csv; charset=utf-8');
  expect(text.split('\r\n')[1]).toMatch(/^'=1\+1,/);
});

test('a client that leaves a download frees its connection', async () => {
  const id = await load('Large', `T\n${numbered(100_000, (n) => `${'x'.repeat(300)}${n}`)}`);
  const held = async () =>
    (
      await rows(
        "select 1 from pg_stat_activity where datname = current_database() and query ~ '^(fetch|copy)' and state <> 'idle'",
      )
    ).length;
  const leaving = new AbortController();
  await fetch(`${screens.baseUrl}/tables/${id}/download`, {
    headers: { cookie: viewer.cookie },
    signal: leaving.signal,
  });
  expect(await held()).toBe(1);
  leaving.abort();
  await expect.poll(held, { timeout: 20_000 }).toBe(0);
});

test('in a browser, sorting keeps the focus, Back works, and the grid follows the model', async () => {
  const { page, centre } = await screens.browse('Designer', `/tables/${many}`);
  const header = centre.getByRole('link', { name: /^Group/ });
  await header.press('Enter');
  await centre.locator('[aria-sort="ascending"]').waitFor();
  await page.keyboard.press('Enter');
  await centre.locator('[aria-sort="descending"]').waitFor();
  await expectAccessible(page);
  await page.goBack();
  await centre.locator('[aria-sort="ascending"]').waitFor();
  await centre.getByRole('link', { name: 'Last page' }).click();
  await centre.getByText('201–250 of 250').waitFor();
  await apply({ name: 'Many', attributes: ['N', 'Group', 'Added'].map((name) => ({ name, type: 'integer' })) });
  await page.evaluate("document.dispatchEvent(new Event('model-changed'))");
  await centre.getByRole('link', { name: /^Added/ }).waitFor();
  expect(await centre.getByRole('status').innerText()).toBe('201–250 of 250');
});
