import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { cells, HOSTILE, link, testScreens, words } from '../portal/screens.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { expectAccessible } from '../support/browser.js';
import { signInOn } from '../support/portal.js';

const screens = await testScreens();
const { apply, load, idOf, rows } = screens;
const [viewer, editor, designer] = await Promise.all((['Viewer', 'Editor', 'Designer'] as const).map(screens.signIn));
const { page, centre } = await screens.browse('Designer', '/');
const faults: string[] = [];
page.on('pageerror', (error) => faults.push(error.message));
const SOON = { timeout: 15_000 };

const ATTRIBUTES = [
  { name: 'Code', type: 'string', primaryKey: true },
  { name: 'Rate', type: 'decimal', decimalPlaces: 2 },
  { name: 'State', type: 'string', choices: ['open', 'closed'] },
  { name: 'Notes', type: 'bigstring' },
];

async function rates(name: string, more: object = {}) {
  await apply({ name, attributes: ATTRIBUTES, ...more });
  return `/tables/${await load(name, 'Code,Rate,State,Notes\nA,10,open,\nB,20,open,\nC,30,closed,\n')}`;
}

const stored = async (path: string) => cells((await viewer.get(path)).text).map((row) => row.slice(1, 5).join(' '));
const cell = (on: Page, row: number, column: number) =>
  on.locator(`.data-grid tbody tr:nth-child(${row}) > :nth-child(${column + 1})`);
const shot = async (name: string, on = page) => {
  await expectAccessible(on);
  if (process.env.SCREENSHOTS) await on.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
};

async function keys(on: Page, ...presses: string[]) {
  for (const press of presses)
    await (/^[A-Z]\w+(\+\w+)*$/.test(press) ? on.keyboard.press(press) : on.keyboard.type(press));
}

function paste(text: string) {
  return page.evaluate(`{
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', ${JSON.stringify(text)});
    document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }`);
}

test('the keyboard edits, adds and deletes in one save, and a bad value is refused beside its cell', async () => {
  const path = await rates('Typed');
  await page.goto(screens.baseUrl + path);
  await cell(page, 1, 1).click();
  await keys(page, 'ArrowRight', '99', 'Escape', '1.234', 'Tab', 'Enter');
  expect(await page.locator('#cell-choices option').allTextContents()).toEqual(['open', 'closed']);
  await keys(
    page,
    'closed',
    'Tab',
    'one',
    'Enter',
    'two',
    'Control+Enter',
    'Control+Delete',
    'Alt+n',
    'D',
    'Tab',
    '4',
    'Enter',
  );
  await page.getByLabel('Note', { exact: true }).fill('month end');
  await page.keyboard.press('Enter');
  await centre.getByText('Rate: "1.234" has more than 2 decimal places.').waitFor();
  expect(await cell(page, 1, 2).innerText()).toMatch(/^1\.234/);
  expect(await stored(path)).toHaveLength(3);
  await shot('refused');
  await keys(page, 'F2', 'Backspace', 'Control+s');
  await page.getByText('Inserted 1 record, updated 1 record and deleted 1 record.').waitFor();
  expect(await stored(path)).toEqual(['A 1.23 closed one two', 'C 30.00 closed null', 'D 4.00 null null']);
  expect(await rows(`select note from millrace.recordset where kind = 'manual'`)).toEqual([{ note: 'month end' }]);
  await expect.poll(() => centre.locator('.edited, .deleted, .inserted').count(), SOON).toBe(0);

  await centre.getByRole('link', { name: 'Include History Records' }).click();
  await centre.locator('.marker').waitFor();
  expect(await centre.locator('.row-state').allTextContents()).toEqual(['Superseded', 'Superseded', 'Deleted']);
  await shot('history-records');
  expect(faults).toEqual([]);
});

test('a pasted block overwrites and adds, outlasts sorting, and is guarded', async () => {
  const path = await rates('Pasted');
  await page.goto(screens.baseUrl + path);
  await cell(page, 3, 1).click();
  await paste(`C\t31\tclosed\t"a\t""b""\r\nc"\r\n${HOSTILE}\t1,000.50\t\t\r\n`);
  await keys(page, 'Tab', 'Delete', 'Control+Delete', 'Control+z', 'Control+z');
  await centre.getByRole('link', { name: /^Rate/ }).click();
  await centre.locator('[aria-sort]').waitFor();
  await expect.poll(() => cell(page, 3, 2).getAttribute('class'), SOON).toContain('edited');
  expect(await page.locator('#save-status').innerText()).toBe('Unsaved records: 1 new, 1 changed');
  const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss());
  await centre.getByRole('link', { name: 'Show Recordsets' }).click();
  await asked;
  await centre.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByText('Inserted 1 record and updated 1 record.').waitFor();
  expect((await stored(path)).slice(2)).toEqual(['C 31.00 closed a "b" c', `${HOSTILE} 1000.50 null null`]);
});

test('records are typed into an empty table, and Discard drops them', async () => {
  await apply({ name: 'Empty', attributes: ATTRIBUTES });
  await page.goto(`${screens.baseUrl}/tables/${await idOf('Empty')}`);
  await centre.getByRole('button', { name: 'New record' }).click();
  await keys(page, 'x', 'Enter');
  await centre.getByRole('button', { name: 'Discard' }).click();
  await centre.getByText('No records yet').waitFor();
  await centre.getByRole('button', { name: 'New record' }).click();
  await keys(page, 'y', 'Control+s');
  await centre.getByText('1–1 of 1').waitFor();
});

test('the second of two users is refused with both values, and History shows who changed what', async () => {
  const path = await rates('Shared');
  const other = await (
    await page
      .context()
      .browser()!
      .newContext({ colorScheme: 'dark', viewport: { width: 1280, height: 800 } })
  ).newPage();
  await other.goto(screens.baseUrl + path);
  await signInOn(other, await screens.addUser('Editor'));
  await page.goto(screens.baseUrl + path);
  await cell(page, 1, 2).click();
  await keys(page, '11', 'Control+s');
  await page.getByText('Updated 1 record.').waitFor();
  await cell(other, 1, 2).click();
  await keys(other, '12', 'Control+s');
  await other.getByText('Test Designer has changed this record meanwhile. Rate is now 11.00; yours is 12.').waitFor();
  expect((await stored(path))[0]).toContain('11.00');
  await shot('stale', other);
  await keys(other, 'Control+s');
  await other.getByText('Updated 1 record.').waitFor();

  await cell(other, 1, 0).getByRole('link').click();
  await other.getByRole('heading', { name: 'History' }).waitFor();
  expect((await other.locator('.versions > li').allInnerTexts()).map((text) => text.replace(/\s+/g, ' '))).toEqual([
    expect.stringMatching(/Updated Test Editor .* Rate 11.00 12.00$/),
    expect.stringMatching(/Updated Test Designer .* Rate 10.00 11.00$/),
    expect.stringMatching(/Imported cli .*file.csv.* Rate 10.00/),
  ]);
  await shot('record-dark', other);
  await other.getByRole('button', { name: 'Restore this version' }).last().click();
  await expect.poll(() => other.locator('.versions > li').count(), SOON).toBe(4);
  expect((await stored(path))[0]).toContain('10.00');
  await other.close();
});

test("a record's form keeps what was typed, deletes, and brings the record back with its UID", async () => {
  const path = await rates('Formed');
  await page.goto(`${screens.baseUrl}${path}/records/2`);
  await page.getByLabel(/^Notes/).fill('\nfirst\nsecond');
  await page.getByLabel(/^State/).fill('ajar');
  await page.keyboard.press('Enter');
  await centre.getByText('is not one of its Choices').waitFor();
  expect(await page.getByLabel(/^Notes/).inputValue()).toBe('\nfirst\nsecond');
  await shot('form');
  await page.getByLabel(/^State/).fill('closed');
  await page.keyboard.press('Enter');
  await centre.getByText('Updated', { exact: true }).waitFor();
  page.once('dialog', (dialog) => void dialog.accept());
  await centre.getByRole('button', { name: 'Delete' }).click();
  await centre.locator('.page-header').getByText('Deleted').waitFor();
  await centre.getByRole('button', { name: 'Restore this version' }).first().click();
  await centre.getByText('Inserted', { exact: true }).waitFor();
  expect((await stored(path)).at(-1)).toBe('B 20.00 closed first second');
  expect(link((await viewer.get(path)).text, '3')).toBe(`${path}/records/2`);
});

test('an empty form adds one record after another, and keeps a refused one', async () => {
  const path = await rates('Entered');
  await page.goto(screens.baseUrl + path);
  await centre.getByRole('link', { name: 'Add records in a form' }).click();
  await centre.locator('#record-form').waitFor();
  await centre.getByLabel(/^Code/).fill('A');
  await centre.getByLabel(/^Rate/).fill('4');
  await page.keyboard.press('Enter');
  await centre.getByText('another record has "A"').waitFor();
  await shot('new-record');
  await centre.getByLabel('Code').fill('D');
  await page.keyboard.press('Enter');
  await expect.poll(() => centre.getByLabel('Rate').inputValue(), SOON).toBe('');
  await expect.poll(() => page.locator(':focus').getAttribute('placeholder'), SOON).toContain('The next number');
  await keys(page, 'Tab', '5', 'Enter');
  await expect.poll(async () => (await stored(path)).slice(3), SOON).toEqual(['D 4.00 null null', '1 5.00 null null']);
});

test('the grid says that its records are out of date, until the rollback is restored', async () => {
  const source = await rates('Upstream');
  await apply({ name: 'Stale', pipes: [{ from: 'Upstream' }], attributes: [{ name: 'Code', expression: 'in.Code' }] });
  const id = await idOf('Stale');
  await designer.post(`/tables/${id}/run`, { seen: `${id}:1` }).then(screens.work);
  const notice =
    'The latest recordset is out of date. It was built from records of Upstream that have been rolled back.';
  const confirm = async (link: string, toast: string) => {
    await page.goto(`${screens.baseUrl}${source}/recordsets`);
    await centre
      .getByRole('link', { name: `${link}…` })
      .first()
      .click();
    await centre.getByRole('button', { name: `${link} 1 recordset` }).click();
    await page.getByText(toast).waitFor();
    return words((await viewer.get(`/tables/${id}`)).text);
  };
  expect(await confirm('Roll back', 'now shows 0 records')).toContain(notice);
  expect(await confirm('Restore', 'now shows 3 records')).not.toContain('out of date');
});

test("a computed table's first edit offers auditing, and the grid tells of a failed run", async () => {
  await load('Feed', 'N\n2\n');
  const attributes = [{ name: 'Half', type: 'decimal', expression: '1 / in.N' }];
  await apply({ name: 'Computed', pipes: [{ name: 'in', from: 'Feed' }], attributes });
  const id = await idOf('Computed');
  const path = `/tables/${id}`;
  const run = () => designer.post(`${path}/run`, { seen: `${id}:1` }).then(screens.work);
  await run();
  await page.goto(screens.baseUrl + path);
  await cell(page, 1, 1).dblclick();
  await shot('offer');
  await page.getByRole('button', { name: 'Turn on' }).click();
  await page.locator('#auditing-offer').waitFor({ state: 'detached' });
  await cell(page, 1, 1).click();
  await keys(page, '7', 'Control+s');
  await page.getByText('Updated 1 record.').waitFor();
  await load('Feed', 'N\n0\n');
  await run();
  expect(words((await viewer.get(path)).text)).toContain('The last run of Computed failed');
  expect(faults).toEqual([]);
});

test('decimals line up on a page, and the zeros are no change', async () => {
  const attributes = ['Near', 'Far'].map((name) => ({ name, type: 'decimal' }));
  await apply({ name: 'Padded', auditManualChanges: false, attributes });
  const path = `/tables/${await load('Padded', 'Near,Far\n1.5,1.5\n2.25,0.1234567\n')}`;
  expect(await stored(path)).toEqual(['1.50 1.5 1', '2.25 0.1234567 2']);
  await page.goto(screens.baseUrl + path);
  await cell(page, 1, 1).click();
  await keys(page, '1.50', 'Tab', '3', 'Enter');
  expect(await centre.locator('.edited').allTextContents()).toEqual(['3']);
  await keys(page, 'Control+s');
  await page.getByText('Updated 1 record.').waitFor();
});

test('a Viewer sees History but no editing controls', async () => {
  const path = await rates('Viewed');
  for (const address of [path, `${path}/records/1`]) {
    const controls = /data-edit|save-bar|name="value\.|Restore this/;
    expect((await viewer.get(address)).text).not.toMatch(controls);
    expect((await editor.get(address)).text).toMatch(controls);
  }
  expect((await viewer.get(`${path}/records/99`)).status).toBe(404);
  expect((await editor.post(`${path}/changes`, { changes: 'x' })).status).toBe(422);
});

test("History follows a key through imports, a page at a time, in the system's zone", async () => {
  await apply({ name: 'Daily file', attributes: [ATTRIBUTES[0], { name: 'At', type: 'datetime' }] });
  for (let minute = 10; minute < 32; minute++)
    await load('Daily file', `Code,At\nA,2026-07-01 12:${minute}:00.000001Z\n`);
  await rows(behindTheModel(`update millrace.system set time_zone = 'Europe/Paris', revision = revision + 1`));
  const path = `/tables/${await idOf('Daily file')}`;
  const grid = (await viewer.get(path)).text;
  expect(cells(grid)[0][2]).toBe('2026-07-01 14:31:00.000001');
  const first = (await viewer.get(link(grid, '1'))).text;
  const second = (await viewer.get(link(first, 'Older'))).text;
  expect([first, second].map((html) => html.match(/class="version-head"/g)?.length)).toEqual([20, 2]);
  expect(words(second)).toContain('At 2026-07-01 14:10:00.000001 2026-07-01 14:11:00.000001');
});
