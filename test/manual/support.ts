import { readdirSync, readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';

export const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];

export const tokensOf = (page: string) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {});

export function blocksOf(page: string, language: string) {
  return tokensOf(page)
    .filter(({ type, info }) => type === 'fence' && info === language)
    .map(({ content }) => content);
}

/** The arguments of each `millrace` command in the page's shell examples. */
export function commandsOf(page: string) {
  return blocksOf(page, 'sh')
    .flatMap((block) => [...block.matchAll(/^(?:\w+=\S+ )*(?:npx )?millrace (.*?)(?: +#.*)?$/gm)])
    .map(([, line]) => [...line.matchAll(/"(.*?)"|'(.*?)'|(\S+)/g)].map(([, ...ways]) => ways.join('')));
}
