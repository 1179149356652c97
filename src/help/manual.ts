import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import GithubSlugger from 'github-slugger';
import MarkdownIt from 'markdown-it';
import { DOCS_FOLDER } from '../platform/web/folders.js';
import { HEADING_PREFIX, pageAddress } from './addresses.js';

export interface Section {
  readonly heading: string;
  readonly address: string;
  readonly level: number;
  /** Its words, without their markup. */
  text: string;
}

export interface ManualPage {
  readonly title: string;
  /** Without the title. */
  readonly html: string;
  readonly sections: readonly Section[];
}

type Token = ReturnType<typeof markdown.parse>[number];

/** HTML in a page is shown as text. */
const markdown = new MarkdownIt();

/** Every page of docs/, by its file's name without `.md`. */
export async function readManual(): Promise<Map<string, ManualPage>> {
  const names = (await readdir(DOCS_FOLDER)).filter((file) => file.endsWith('.md')).map((file) => file.slice(0, -3));
  const pages = names.map(
    async (name) => [name, renderPage(name, await readFile(join(DOCS_FOLDER, `${name}.md`), 'utf8'))] as const,
  );
  return new Map(await Promise.all(pages));
}

function renderPage(name: string, source: string): ManualPage {
  const tokens = markdown.parse(source, {});
  const slugger = new GithubSlugger();
  const sections: Section[] = [];
  for (const [at, token] of tokens.entries()) {
    const section = sections.at(-1);
    if (token.type === 'heading_open') {
      const heading = wordsOf(tokens[at + 1]);
      const slug = slugger.slug(heading);
      token.attrSet('id', HEADING_PREFIX + slug);
      const address = pageAddress(section ? `${name}#${slug}` : name);
      sections.push({ heading, address, level: Number(token.tag.slice(1)), text: '' });
    } else if (section && tokens[at - 1]?.type !== 'heading_open') section.text += ` ${wordsOf(token)}`;
    // The content security policy forbids `style`, which is how the library aligns a column.
    if (token.attrGet('style'))
      token.attrs = token.attrGet('style') === 'text-align:right' ? [['class', 'number']] : [];
    if (token.children) pointAtPortal(name, token.children);
  }
  const titleEnd = tokens.findIndex(({ type }) => type === 'heading_close') + 1;
  const html = markdown.renderer.render(tokens.slice(titleEnd), markdown.options, {});
  return { title: sections[0]?.heading ?? name, html, sections };
}

function wordsOf(token?: Token): string {
  if (token?.type === 'softbreak') return ' ';
  return token?.children?.map(wordsOf).join('') ?? token?.content ?? '';
}

function pointAtPortal(page: string, tokens: readonly Token[]): void {
  for (const [at, token] of tokens.entries()) {
    if (token.type === 'image') token.attrSet('src', `/help/${String(token.attrGet('src'))}`);
    if (token.type !== 'link_open') continue;
    const href = String(token.attrGet('href'));
    if (href.startsWith('../')) {
      // The rest of the checkout is not served.
      const close = tokens.slice(at).find(({ type }) => type === 'link_close');
      for (const each of [token, close]) if (each) each.hidden = true;
    } else if (href.startsWith('#')) token.attrSet('href', pageAddress(page + href));
    else if (URL.canParse(href)) token.attrSet('target', '_blank');
    else if (href.includes('/')) token.attrs = Object.entries({ href: `/help/${href}`, download: '' });
    else token.attrSet('href', pageAddress(href.replace('.md', '')));
  }
}
