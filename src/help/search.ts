import type { ManualPage } from './manual.js';

const MOST_FOUND = 30;
const [BEFORE_MATCH, EXCERPT_LENGTH] = [60, 220];

export interface Found {
  readonly page: string;
  readonly heading: string;
  readonly address: string;
  readonly excerpt: string;
}

/** The sections that hold every word: first those that have them in their headings, then as a phrase. */
export function searchManual(pages: Iterable<ManualPage>, search: string): Found[] {
  const words = search.toLowerCase().trim().split(/\s+/);
  const hasWords = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  return [...pages]
    .flatMap(({ title, sections }) => sections.map((section) => ({ ...section, page: title })))
    .filter(({ heading, text }) => hasWords(`${heading} ${text}`))
    .map(({ page, heading, address, text }) => {
      const plain = text.replace(/\s+/g, ' ').trim();
      const phraseAt = plain.toLowerCase().indexOf(words.join(' '));
      const at = phraseAt < 0 ? plain.toLowerCase().indexOf(words[0] ?? '') : phraseAt;
      const from = plain.lastIndexOf(' ', at - BEFORE_MATCH) + 1;
      const to = from + EXCERPT_LENGTH;
      const excerpt = `${from > 0 ? '…' : ''}${plain.slice(from, to)}${to < plain.length ? '…' : ''}`;
      return { page, heading, address, excerpt, rank: hasWords(heading) ? 0 : phraseAt < 0 ? 2 : 1 };
    })
    .sort((one, other) => one.rank - other.rank)
    .slice(0, MOST_FOUND);
}
