import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { newFileKey } from '../../src/platform/files/file-store.js';
import { FolderStore } from '../../src/platform/files/folder-store.js';

const root = mkdtempSync(join(tmpdir(), 'millrace-store-'));
afterAll(() => rmSync(root, { recursive: true }));
const store = new FolderStore(root);

test('a file is put under a directory, read in part, listed by age and removed', async () => {
  const { key, size } = await store.put(newFileKey('/secure/2026'), Readable.from(['hello ', 'world']));
  expect([key.startsWith('secure/2026/'), size, await text(await store.get(key, { start: 6, end: 8 }))]).toEqual([
    true,
    11,
    'wor',
  ]);
  const listed = (time: number) => Readable.from(store.list('secure', new Date(time))).toArray();
  expect([await listed(Date.now() + 5000), await listed(0)]).toEqual([[key], []]);
  await store.remove(key);
  await expect(store.get(key)).rejects.toThrow('no longer kept');
});

test('no directory leads outside the store', () => {
  for (const directory of ['..', 'a/../../b', '..\\b'])
    expect(() => newFileKey(directory)).toThrow('not a place inside');
});

test('a write that meets a full disk says so, and leaves nothing', async () => {
  const content = Readable.from(['start', 'more']).map((part) => {
    if (part === 'more') throw Object.assign(new Error('No space'), { code: 'ENOSPC' });
    return part;
  });
  await expect(store.put('full/file', content)).rejects.toThrow('disk is full');
  expect(readdirSync(join(root, 'full'))).toEqual([]);
});
