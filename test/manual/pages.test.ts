import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { commandReference } from '../../src/cli/command-reference.js';
import { createProgram } from '../../src/cli/program.js';
import { guideAddress, pageAddress } from '../../src/help/addresses.js';
import { readManual } from '../../src/help/manual.js';
import { OBJECT_TYPES } from '../../src/model/registry.js';
import { commandsOf, PAGES, tokensOf } from './support.js';

const manual = await readManual();
const addresses = [...manual.values()].flatMap(({ sections }) => sections.map(({ address }) => address));

test('the command reference follows the program', async () => {
  await expect(commandReference()).toMatchFileSnapshot('../../docs/commands.md');
});

test('every link leads to a file, and to a heading that it has', () => {
  const broken = [...PAGES, 'examples/reconciliation/README.md'].flatMap((page) =>
    tokensOf(page)
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
      .filter((target) => {
        if (URL.canParse(target)) return false;
        const [file, heading] = target.split('#');
        const path = file ? join(dirname(page), file) : page;
        return (
          !existsSync(path) || (heading && !addresses.includes(pageAddress(`${basename(path, '.md')}#${heading}`)))
        );
      })
      .map((target) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});

test('the index lists every page', () => {
  const index = readFileSync('docs/README.md', 'utf8');
  expect([...manual.keys()].filter((name) => !index.includes(`(${name}.md`))).toEqual(['README']);
});

test('every kind of property tab has its guide', () => {
  const lacking = OBJECT_TYPES.filter(({ declaration }) => !addresses.includes(guideAddress(declaration)));
  expect(lacking.map(({ declaration }) => declaration.name)).toEqual([]);
});

test('as the portal serves them, pages point only at what it serves, and have no styles', () => {
  for (const [name, { html }] of manual) {
    const targets = [...html.matchAll(/ (?:src|href)="([^"]*)"(?! target)/g)].map(([, target]) => target);
    const isServed = (target) => addresses.includes(target) || /^\/help\/(images|samples)\/[\w.-]+$/.test(target);
    expect(
      targets.filter((target) => !isServed(target)),
      name,
    ).toEqual([]);
    expect(html, name).not.toMatch(/<\w+ style=/);
  }
});

test.each(PAGES.flatMap((page) => commandsOf(page).map((words) => [words.join(' '), page, words])))(
  'millrace %s, in %s, is rightly used',
  async (_line, _page, words) => {
    const program = createProgram();
    let reached = 0;
    for (const command of program.commands.flatMap((each) => (each.commands.length > 0 ? each.commands : each)))
      command.action(() => void reached++);
    await program.parseAsync(words, { from: 'user' });
    expect(reached).toBe(1);
  },
);
