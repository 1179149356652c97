import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import type { Note } from '../../src/expression/functions/notes.js';
import { FUNCTIONS } from '../../src/expression/functions/table.js';
import { functionReference, type FunctionReference } from '../../src/expression/reference.js';

const prose = (text: string) => text.replace(/[\\*_<[$|]/g, '\\$&');
const code = (text: string) => `\`${text}\``;

const entry = ({ name, signature, help, example }: FunctionReference) => [
  `### ${name}`,
  code(signature),
  prose(help),
  `${code(example.expression)} gives ${code(example.result)}${example.given ? `, given ${prose(example.given)}` : ''}.`,
];

function note({ text, rows }: Note) {
  const lines = rows?.map(([written, meaning]) => `| ${code(written.replaceAll('|', '\\|'))} | ${prose(meaning)} |`);
  return [prose(text), ...(lines ? [['| Write | For |', '| - | - |', ...lines].join('\n')] : [])];
}

test('the reference holds every function once', () => {
  const names = functionReference().flatMap(({ functions }) => functions.map(({ name }) => name));
  expect([...new Set(names)].sort()).toEqual(FUNCTIONS.map(({ name }) => name).sort());
});

test('docs/functions.md is what the function table says', async () => {
  const groups = functionReference();
  const links = (functions: readonly FunctionReference[]) =>
    functions.map(({ name }) => `[${name}](#${name.toLowerCase()})`);
  const markdown = [
    '<!-- Made from the function table by: npx vitest run test/expression/functions-reference --update -->',
    '# Functions',
    'What can be called in an [expression](expressions.md). The portal has the same list, with a search, at `/functions`.',
    groups.map(({ name, functions }) => `- **${name}:** ${links(functions).join(', ')}`).join('\n'),
    ...groups.flatMap(({ name, notes, functions }) => [
      `## ${name}`,
      ...notes.flatMap(note),
      ...functions.flatMap(entry),
    ]),
  ].join('\n\n');
  const options = { ...(await resolveConfig('docs/functions.md')), parser: 'markdown' };
  await expect(await format(markdown, options)).toMatchFileSnapshot('../../docs/functions.md');
});
