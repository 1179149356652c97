import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';
import { expect, onTestFinished, test } from 'vitest';
import { importRules } from '../../scripts/import-rules.js';

/** Lints a made-up src/, and gives the rules that it breaks. */
async function brokenRules(files: Record<string, string>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'millrace-lint-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, 'src', name)), { recursive: true });
    writeFileSync(join(root, 'src', name), text);
  }
  const overrideConfig = [typescript.configs.base, ...importRules(root)];
  const results = await new ESLint({ cwd: root, overrideConfigFile: true, overrideConfig }).lintFiles('src');
  return results.flatMap(({ messages }) => messages.map(({ ruleId }) => ruleId));
}

function importing(from: string, to: string) {
  return brokenRules({
    [`${from}/a.ts`]: `import { b } from '${from === '.' ? '.' : '..'}/${to}/b.js'; export const a = b;`,
    [`${to}/b.ts`]: 'export const b = 1;',
  });
}

const NEIGHBOURS = [
  ['cli', 'table'],
  ['portal', 'a-later-type'],
  ['.', 'table'],
  ['a-later-type', 'engine'],
  ['table', 'property-tab'],
  ['engine', 'access'],
  ['property-tab', 'access'],
  ['access', 'expression'],
  ['access', 'formats'],
  ['formats', 'platform'],
];

test.each(NEIGHBOURS)('%s may import %s, but not the other way round', async (upper, lower) => {
  expect(await importing(upper, lower)).toEqual([]);
  expect(await importing(lower, upper)).toEqual(['import-x/no-restricted-paths']);
});

test.each([
  ['engine', 'property-tab'],
  ['property-tab', 'engine'],
  ['expression', 'platform/database'],
])('%s may not import %s', async (from, to) => {
  expect(await importing(from, to)).toEqual(['import-x/no-restricted-paths']);
});

test.each(['@nestjs/common', 'node:fs', 'fs/promises', 'pg'])('the compiler may not import %s', async (name) => {
  expect(await brokenRules({ 'expression/a.ts': `import '${name}';` })).toContain('no-restricted-imports');
});

test('object types may import each other, but not in a cycle', async () => {
  expect(await importing('table', 'pipe')).toEqual([]);
  const cycle = await brokenRules({
    'table/a.ts': `import { b } from '../pipe/b.js'; export const a = () => b;`,
    'pipe/b.ts': `import { c } from './c.js'; export const b = () => c;`,
    'pipe/c.ts': `import { a } from '../table/a.js'; export const c = () => a;`,
  });
  expect(cycle).toEqual(Array(3).fill('import-x/no-cycle'));
});

test("the project's own configuration applies the rules", async () => {
  const eslint = new ESLint({
    overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
    ruleFilter: ({ ruleId }) => ruleId.startsWith('import-x/'),
  });
  const text = `export * from '../expression/scope.js'; export * from './sql.js';`;
  const [{ messages }] = await eslint.lintText(text, { filePath: 'src/platform/user-error.ts' });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(
    expect.arrayContaining(['import-x/no-restricted-paths', 'import-x/no-cycle']),
  );
});
