import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { words } from '../portal/screens.js';
import { EVENTUALLY, refusal } from '../support/engine.js';
import { filesUnder, PDF, picture, testFiles } from './support.js';

const { screens, engine, editor, fileTable, send, upload, configure, fetchAs, stored } = await testFiles();
const bytesOf = async (response: Response) => Buffer.from(await response.arrayBuffer());

test('an upload fills the fourteen attributes, and its Url gives the same bytes only to someone signed in', async () => {
  const id = await fileTable('Scans', { fileLocation: '/secure/2026' });
  await configure({ systemUrl: 'https://millrace.example.com' });
  const png = await picture('teal').png().toBuffer();
  const { uid, folderId, url } = await upload(id, 'a (1) #2.JPG', png);
  await configure({ systemUrl: null });
  const path = `/files/${id}/${uid}/a%20%281%29%20%232.JPG`;
  expect(url).toBe(`https://millrace.example.com${path}`);
  const expected = {
    UID: String(uid),
    Name: 'a (1) #2.JPG',
    Label: null,
    'Original File Name': 'a (1) #2.JPG',
    Extension: 'jpg',
    'Mime Type': 'image/png',
    'Created DTM': expect.stringMatching(/^20\d\d-/),
    'Created By': 'Test Editor (editor1@example.com)',
    'File Size': String(Math.ceil(png.length / 1024)),
    Path: join(screens.dataDir, 'files/tables/secure/2026'),
    Url: url,
    'Content Id': null,
    Inline: 'f',
    'Folder Id': folderId,
  };
  expect(await engine.read('Scans', Object.keys(expected))).toEqual([Object.values(expected)]);
  expect((await engine.table('Scans')).attributes).toHaveLength(13);
  expect(await bytesOf(await fetchAs(path))).toEqual(png);
  const thumbnail = await sharp(await bytesOf(await fetchAs(`/tables/${id}/files/${uid}/thumbnail`))).metadata();
  expect([thumbnail.format, thumbnail.width]).toEqual(['webp', 280]);
  for (const address of [path, `/tables/${id}/files/${uid}/thumbnail`])
    expect((await screens.visitor().get(address)).location).toMatch(/^\/sign-in/);
});

test('the type comes from the content, and only a picture or a PDF is shown in the browser', async () => {
  const id = await fileTable('Types');
  const script = '<script>alert(1)</script>';
  const cases: [string, string | Buffer, type: string, served?: string][] = [
    ['report.txt', PDF, 'application/pdf', 'application/pdf'],
    ['photo', await picture('red').jpeg().toBuffer(), 'image/jpeg', 'image/jpeg'],
    ['cut.png', (await picture('red').png().toBuffer()).subarray(0, 100), 'image/png', 'image/png'],
    ['page.html', `<!doctype html>${script}`, 'text/html'],
    ['page.png', `<!doctype html>${script}`, 'text/plain'],
    ['logo.svg', `<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`, 'image/svg+xml'],
    ['code.js', 'alert(1)', 'text/plain'],
    ['health.csv', 'BMI,Age\n22,40\n', 'text/csv'],
    ['wide.csv', Buffer.from('\ufeffA,B\n1,2\n', 'utf16le'), 'text/csv'],
    ['data.bin', Buffer.from([9, 0, 7, 0, 3, 1, 200]), 'application/octet-stream'],
    ['empty.txt', '', 'text/plain'],
  ];
  for (const [name, content, , served] of cases) {
    const { url, uid } = await upload(id, name, content);
    const response = await fetchAs(url);
    const header = (key: string) => response.headers.get(key);
    expect(header('content-type'), name).toBe(served ?? 'application/octet-stream');
    expect(header('content-disposition'), name).toMatch(served ? /^inline;/ : /^attachment;/);
    expect(header('x-content-type-options')).toBe('nosniff');
    if (served !== 'application/pdf') expect(header('content-security-policy')).toMatch(/^sandbox;/);
    expect(await bytesOf(response), name).toEqual(Buffer.from(content));
    for (const part of ['thumbnail', 'display']) {
      const { status, text } = await editor.get(`/tables/${id}/files/${uid}/${part}`);
      expect([status, text.includes('<script')], name).toEqual([200, false]);
    }
  }
  expect(await engine.values('Types', 'Mime Type')).toEqual(cases.map(([, , type]) => type));
});

test('a picture past the pixel limit is kept, with a placeholder', async () => {
  const id = await fileTable('Huge');
  const { uid } = await upload(
    id,
    'huge.png',
    await picture('white', 8200, 8000).png({ compressionLevel: 1 }).toBuffer(),
  );
  expect((await editor.get(`/tables/${id}/files/${uid}/thumbnail`)).text).toContain('>PNG</text>');
});

test('any name comes back right, none leads outside, and two of one name are two files', async () => {
  const id = await fileTable('Names');
  const names = [
    'Größe.txt',
    '請求書 🧾.txt',
    'say "hi"; 100%.txt',
    '50%25.txt',
    'Größe.txt',
    `${'語'.repeat(251)}.txt`,
  ];
  const uploaded = [];
  for (const [at, name] of names.entries()) uploaded.push(await upload(id, name, `file ${at}`));
  for (const [at, { url }] of uploaded.entries()) {
    const response = await fetchAs(url);
    const header = response.headers.get('content-disposition')!;
    const [extended, plain] = [/filename\*=UTF-8''(.*)/.exec(header)?.[1], /filename="?([^"]*)/.exec(header)?.[1]];
    expect(header).toMatch(/^[ -~]*$/);
    expect(extended ? decodeURIComponent(extended) : plain).toBe(names[at]!.replaceAll('"', '_'));
    expect(await response.text()).toBe(`file ${at}`);
  }
  await upload(id, '../../up.txt', 'x');
  await upload(id, 'a\u202egnp.exe', 'x');
  expect(await engine.values('Names', 'Original File Name')).toEqual([...names, 'up.txt', 'a gnp.exe']);
  expect(stored('Names')).toHaveLength(names.length + 2);
});

test('a download honours ranges', async () => {
  const content = randomBytes(300_000);
  const { url } = await upload(await fileTable('Ranges'), 'data.bin', content);
  const ask = async (Range: string, more = {}) => {
    const response = await fetchAs(url, { Range, ...more });
    return [response.status, response.headers.get('content-range'), (await bytesOf(response)).toString('hex')];
  };
  const part = (...range: number[]) => content.subarray(...range).toString('hex');
  const tag = (await fetchAs(url, { Range: 'bytes=0-0' })).headers.get('etag');
  expect(await ask('bytes=10-19', { 'If-Range': tag })).toEqual([206, 'bytes 10-19/300000', part(10, 20)]);
  expect(await ask('bytes=299990-')).toEqual([206, 'bytes 299990-299999/300000', part(-10)]);
  expect(await ask('bytes=-5')).toEqual([206, 'bytes 299995-299999/300000', part(-5)]);
  expect(await ask('bytes=300000-')).toEqual([416, 'bytes */300000', '']);
  expect(await ask('bytes=0-1,9-10')).toEqual([200, null, part()]);
  expect(await ask('bytes=0-1', { 'If-Range': '"other"' })).toEqual([200, null, part()]);
});

test('uploads at once each get their own UID and folder, and a typed Folder Id is not given out', async () => {
  const id = await fileTable('Busy');
  const first = await upload(id, 'first.txt', 'x');
  const typed = String(Number(first.folderId) + 1);
  await upload(id, 'typed.txt', 'x', `?folder=${typed}`);
  const all = await Promise.all([...'abcdef'].map((letter) => upload(id, 'same.txt', letter)));
  expect(new Set([first.folderId, typed, ...all.map(({ folderId }) => folderId)]).size).toBe(8);
  expect(await Promise.all(all.map(async ({ url }) => (await fetchAs(url)).text()))).toEqual([...'abcdef']);
  expect(words((await send(id, 'a.txt', 'x', '?folder=many')).text)).toContain('The Folder Id "many"');
});

test('an upload that is broken off, too large or not wanted leaves no record and no file', async () => {
  const id = await fileTable('Broken');
  const headers = {
    cookie: editor.cookie,
    'X-CSRF-Token': editor.csrfToken,
    'Content-Type': 'multipart/form-data; boundary=b',
  };
  const sending = request(`${screens.baseUrl}/tables/${id}/files`, { method: 'POST', headers }).on('error', () => {});
  sending.write(`--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n${'x'.repeat(100_000)}`);
  await expect.poll(() => stored('Broken'), EVENTUALLY).toHaveLength(1);
  sending.destroy();
  const noted = () => screens.rows('select from millrace.stored_file where table_id = $1', id);
  await expect.poll(noted, EVENTUALLY).toEqual([]);

  await configure({ maxUploadMegabytes: 1 });
  expect(words((await send(id, 'big.bin', randomBytes(2 ** 20 + 1))).text)).toContain('larger than 1 MB');
  await configure({ maxUploadMegabytes: 2048 });
  await fileTable('Broken', { enabled: false });
  expect(words((await send(id, 'a.txt', 'x')).text)).toContain('Broken is not Enabled');
  expect([stored('Broken'), await noted(), await engine.recordsets('Broken')]).toEqual([[], [], []]);
});

test('a location cannot lead outside, and changing one loses no file', async () => {
  for (const fileLocation of ['../out', '/a/../../b', '..\\out'])
    expect(await refusal(fileTable('Moved', { fileLocation }))).toContain('File Location cannot lead outside');
  const id = await fileTable('Moved');
  const uploaded = [await upload(id, 'a.txt', 'first')];
  await fileTable('Moved', { fileLocation: '/secure' });
  uploaded.push(await upload(id, 'a.txt', 'second'));
  const uploadLocation = join(screens.dataDir, 'elsewhere');
  await configure({ uploadLocation });
  uploaded.push(await upload(id, 'a.txt', 'third'));
  expect(filesUnder(join(uploadLocation, 'secure'))).toHaveLength(1);

  mkdirSync(join(screens.dataDir, 'blocked'));
  writeFileSync(join(screens.dataDir, 'blocked', 'secure'), 'a file, not a folder');
  await configure({ uploadLocation: join(screens.dataDir, 'blocked') });
  expect(words((await send(id, 'a.txt', 'x')).text)).toContain('The file could not be stored');
  await configure({ uploadLocation: null });
  expect(await Promise.all(uploaded.map(async ({ url }) => (await fetchAs(url)).text()))).toEqual([
    'first',
    'second',
    'third',
  ]);
});
