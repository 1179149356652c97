import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { EVERY_FIELD } from './every-field.js';

const schema = JSON.parse(execFileSync(process.execPath, ['dist/bundle/millrace.js', 'schema'], { encoding: 'utf8' }));
const validate = new Ajv({ allErrors: true, allowUnionTypes: true, strictTypes: true }).compile(schema);

function faultsIn(file: unknown) {
  validate(file);
  return (validate.errors ?? []).map(({ instancePath, keyword }) => `${instancePath} ${keyword}`);
}

test('a model that sets every field is valid', () => {
  expect(faultsIn(EVERY_FIELD)).toEqual([]);
});

test("the examples and the manual's model are valid", () => {
  const examples = readdirSync('examples', { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.yaml$/.test(name),
  );
  expect(examples).not.toEqual([]);
  for (const name of examples) expect(faultsIn(parse(readFileSync(`examples/${name}`, 'utf8'))), name).toEqual([]);
  const [, sample] = /```yaml\n(millrace.*?)```/s.exec(readFileSync('docs/model-file.md', 'utf8'))!;
  expect(faultsIn(parse(sample!))).toEqual([]);
});

const table = (keys: string) => `{ millrace: 1, tables: [{ name: T, ${keys} }] }`;
const filter = (written: string) => table(`pipes: [{ from: T, filter: ${written} }]`);

test.each([
  table('renamedFrom: S, attributes: [{ name: 2026, type: integer, expression: 1 }]'),
  table('attributes: [{ name: A, length: "20", expression: true }]'),
  filter('{ all: [{ any: [{ attribute: A, is: in, value: [1, b] }] }] }'),
])('%s is valid', (text) => {
  expect(faultsIn(parse(text))).toEqual([]);
});

test.each([
  ['{ tables: [] }', ' required'],
  ['{ millrace: 2 }', '/millrace enum'],
  ['{ millrace: 1, tabels: [] }', ' additionalProperties'],
  ['{ millrace: 1, tables: [{ type: merge }] }', '/tables/0 required'],
  ['{ millrace: 1, sequences: [{ name: S, startValue: soon }] }', '/sequences/0/startValue pattern'],
  ['{ millrace: 1, fileTables: [{ name: F, attributes: [] }] }', '/fileTables/0 additionalProperties'],
  [table('type: join'), '/tables/0/type enum'],
  [table('static: yes'), '/tables/0/static type'],
  [table('keepDays: 3'), '/tables/0 additionalProperties'],
  [table('retention: { keepDays: 1.5 }'), '/tables/0/retention/keepDays type'],
  [table('attributes: [{ name: A, length: 0 }]'), '/tables/0/attributes/0/length minimum'],
  [table('pipes: [{ name: in }]'), '/tables/0/pipes/0 required'],
  [table('pipes: [{ from: T, group: A }]'), '/tables/0/pipes/0/group type'],
  [filter('{ all: [], any: [] }'), '/tables/0/pipes/0/filter maxProperties'],
  [filter('{ all: [{ any: [{ attribute: A, is: near }] }] }'), '/tables/0/pipes/0/filter/all/0/any/0/is enum'],
])('%s is refused', (text, fault) => {
  expect(faultsIn(parse(text))).toContain(fault);
});
