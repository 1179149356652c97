import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testInstallation } from '../support/cli.js';
import { testEngine } from '../support/engine.js';

const installation = await testInstallation();
const { call, folder } = installation;
const { modelFiles, context, read, recordsets } = await testEngine(installation);

test('files are uploaded together or not at all, and downloaded again', async () => {
  await modelFiles.apply(context, '{ millrace: 1, fileTables: [{ name: Docs }] }', 'model.yaml');
  const [first, second, copy] = ['Größe.bin', 'b.txt', 'copy'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  const content = randomBytes(3_000_000);
  writeFileSync(first, content);
  const missing = await call('upload', first, second, '--table', 'Docs');
  expect([missing.status, missing.stderr, await recordsets('Docs')]).toEqual([
    1,
    expect.stringContaining(`Cannot read ${second}`),
    [],
  ]);

  writeFileSync(second, 'text');
  const { stdout } = await call('upload', first, second, '--table', 'Docs', '--label', 'March');
  expect(stdout).toBe('1\t1\t/files/1/1/Gr%C3%B6%C3%9Fe.bin\n2\t1\t/files/1/2/b.txt\n');
  expect(await read('Docs', ['Label', 'Created By'])).toEqual(Array(2).fill(['March', 'cli']));
  expect(await recordsets('Docs')).toHaveLength(1);
  await call('download', 'Docs', '1', '--output', copy);
  expect(readFileSync(copy).equals(content)).toBe(true);
  expect((await call('download', 'Docs', '2')).stdout).toBe('text');
});
