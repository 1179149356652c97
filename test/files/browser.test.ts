import { readFileSync } from 'node:fs';
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { expectAccessible } from '../support/browser.js';
import { PDF, picture, testFiles } from './support.js';

const { screens, engine, fileTable, upload, configure } = await testFiles();
const { page, centre } = await screens.browse('Designer', '/');
const faults: string[] = [];
page.on('pageerror', (error) => faults.push(error.message));
page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
page.on('dialog', (dialog) => dialog.accept());
const SOON = { timeout: 15_000 };

const PICTURES = {
  'Größe 請求.png': await picture('teal').png().toBuffer(),
  'door.jpg': await picture('orange', 400, 600).jpeg().toBuffer(),
  'roof.webp': await picture('purple').webp().toBuffer(),
};

async function drop(target: Locator, files: Record<string, string | Buffer>) {
  const listed = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]] as const);
  const dataTransfer = await page.evaluateHandle((given) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of given) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, listed);
  for (const type of ['dragenter', 'dragover', 'drop']) await target.dispatchEvent(type, { dataTransfer });
}

async function shot(name: string) {
  await expectAccessible(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

const widths = (images: Locator) =>
  images.evaluateAll((all) => all.map((each) => (each as HTMLImageElement).naturalWidth));

test('three dropped files share a folder and come back the same, and a deletion is rolled back', async () => {
  await page.goto(`${screens.baseUrl}/tabs/file-table/new`);
  await page.getByLabel('Name', { exact: true }).fill('Photos');
  await page.getByRole('button', { name: 'Apply' }).click();
  await page.getByRole('link', { name: 'Show Data' }).click();
  await centre.getByText('No files yet').waitFor();
  await shot('tab');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await centre.getByRole('link', { name: 'Upload and View' }).first().click();

  await drop(centre.getByRole('group', { name: 'File Gallery' }), PICTURES);
  const thumbnails = centre.locator('.file-tile img');
  await expect.poll(() => widths(thumbnails), SOON).toEqual([280, 187, 280]);
  expect(new Set(await engine.values('Photos', 'Folder Id')).size).toBe(1);
  await shot('gallery');

  for (const [name, content] of Object.entries(PICTURES)) {
    const saving = page.waitForEvent('download');
    await centre.getByRole('link', { name: `Download ${name}` }).press('Enter');
    const saved = await saving;
    expect([saved.suggestedFilename(), readFileSync(await saved.path())]).toEqual([name, content]);
  }

  await centre.getByRole('button', { name: 'Delete door.jpg' }).press('Enter');
  await expect.poll(() => thumbnails.count(), SOON).toBe(2);
  await centre.getByRole('link', { name: 'Show Recordsets' }).click();
  await centre.getByRole('link', { name: 'Roll back…' }).click();
  await centre.getByRole('button', { name: 'Roll back 1 recordset' }).click();
  await page.getByText('Rolled back 1 recordset.').waitFor();

  await page.goto(`${screens.baseUrl}/tables/${await screens.idOf('Photos')}`);
  await expect.poll(() => widths(centre.locator('.file-cell img')), SOON).toEqual([280, 187, 280]);
  expect(await centre.locator('.file-cell').first().getAttribute('title')).toBe('UID 1');
  await shot('grid');

  await configure({ maxUploadMegabytes: 1 });
  await drop(centre.locator('#grid'), { 'notes.txt': 'x' });
  await expect.poll(() => thumbnails.count(), SOON).toBe(4);
  const buffer = Buffer.alloc(2 ** 20 + 1);
  await centre
    .locator('[type="file"]')
    .setInputFiles({ name: 'large.bin', mimeType: 'application/octet-stream', buffer });
  await centre.getByText('The file is larger than 1 MB').waitFor();
  await page.emulateMedia({ colorScheme: 'dark' });
  await shot('refused');
  await page.emulateMedia({ colorScheme: 'light' });
  expect(faults).toEqual([]);
});

test("a record's form takes a file and a gallery, and keeps what was being typed", async () => {
  await fileTable('Papers');
  await engine.apply({
    name: 'Claims',
    attributes: [
      { name: 'Ref', primaryKey: true },
      { name: 'Receipt', type: 'file', fileTable: 'Papers' },
      { name: 'Evidence', type: 'files', fileTable: 'Papers' },
      { name: 'Note' },
    ],
  });
  const id = await screens.load('Claims', 'Ref,Receipt,Evidence,Note\nA,,,\n');
  await page.goto(`${screens.baseUrl}/tables/${id}`);
  await centre.getByRole('link', { name: '1', exact: true }).click();
  const [receipt, evidence] = ['Receipt', 'Evidence'].map((name) => centre.getByRole('group', { name })) as [
    Locator,
    Locator,
  ];
  const claim = async () => (await engine.read('Claims', ['Receipt', 'Evidence', 'Note']))[0];

  await drop(receipt, { 'lines.csv': 'Item;Net\nTaxi;12,50\n<b>Hotel</b>;80,00\n' });
  await page.getByText('Updated 1 record.').waitFor();
  await receipt.getByRole('cell', { name: '<b>Hotel</b>' }).waitFor();
  expect(await claim()).toEqual(['1', null, null]);

  await centre.getByRole('textbox', { name: /^Note/ }).first().fill('typed');
  await drop(evidence, { 'roof.webp': PICTURES['roof.webp'], 'lease.pdf': PDF });
  await page.getByText('Press Save to attach it').waitFor();
  await shot('form');
  await centre.getByRole('button', { name: 'Save', exact: true }).click();
  await expect.poll(claim, SOON).toEqual(['1', (await engine.values('Papers', 'Folder Id'))[1], 'typed']);

  await page.reload();
  await evidence.getByRole('link', { name: 'Open the record of roof.webp' }).click();
  await expect.poll(() => widths(centre.locator('.file-display img')), SOON).toEqual([600]);
  await shot('file');
  const framed = page.waitForResponse(/lease\.pdf$/);
  await page.goto(`${screens.baseUrl}/tables/${await screens.idOf('Papers')}/records/3`);
  expect((await framed).headers()['content-type']).toBe('application/pdf');
  await page.goto(`${screens.baseUrl}/tables/${id}`);
  await centre.getByRole('link', { name: '2 files' }).waitFor();
  await shot('claims');
  expect(faults).toEqual([]);
});

test('uploaded HTML and SVG are saved, not opened', async () => {
  const id = await fileTable('Pages');
  const script = '<script>localStorage.ran = 1</script>';
  for (const [name, content] of [
    ['a.html', script],
    ['a.svg', `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`],
  ] as const) {
    const saving = page.waitForEvent('download');
    await page.evaluate((url) => void (location.href = url), (await upload(id, name, content)).url);
    expect((await saving).suggestedFilename()).toBe(name);
  }
  expect(await page.evaluate(() => localStorage.ran)).toBeUndefined();
});
