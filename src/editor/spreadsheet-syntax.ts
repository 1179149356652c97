import type { Span } from '../expression/index.js';
import { parser } from '../expression/generated/parser.js';
import type { Change, Fix } from './protocol.js';

interface Habit {
  readonly label: string;
  readonly pattern: RegExp;
  readonly insert: string;
  readonly unless?: RegExp;
}

/** A spreadsheet adds before it joins, and + does both from the left. */
const SUMS = /[+-]/;

const HABITS: readonly Habit[] = [
  { label: 'Remove the =', pattern: /^\s*=\s*/g, insert: '' },
  { label: 'Use ==', pattern: /=(?<!(?:^\s*|[=!<>]|\$[\p{L}\d_]+\s*)=)(?!=)/gu, insert: '==' },
  { label: 'Use !=', pattern: /<>/g, insert: '!=' },
  // Beside semicolons, the comma in 1,5 may be a decimal point.
  { label: 'Use commas', pattern: /;/g, insert: ',', unless: /\d,\d/ },
  { label: 'Join with +', pattern: /&(?<=["”]\s*&)(?!&)|(?<!&)&(?=\s*["“])/g, insert: '+', unless: SUMS },
  // With no text beside it, a bare + would add two numbers up.
  { label: 'Join with +', pattern: /&(?<!&&|["”]\s*&)(?!&|\s*["“])/g, insert: '+ "" +', unless: SUMS },
  { label: 'Use straight quotes', pattern: /[“”]/g, insert: '"' },
];

/** Finds the spreadsheet syntax in a text, and gives the fixes for an error that stands on some of it. */
export function syntaxFixer(text: string): (span: Span) => Fix[] {
  const code = withoutContents(text);
  const found = HABITS.filter(({ unless }) => !unless?.test(code)).flatMap(({ label, pattern, insert }) =>
    [...code.matchAll(pattern)].map(({ index, 0: match }) => ({
      label,
      change: { from: index, to: index + match.length, insert } satisfies Change,
    })),
  );
  const changes = found.map(({ change }) => change);
  const [first, ...others] = new Set(found.map(({ label }) => label));
  const label = others.length > 0 ? 'Convert the spreadsheet syntax' : first;
  return ({ from, to }) =>
    label && changes.some((change) => change.from < to && change.to > from) ? [{ label, changes }] : [];
}

/** The same length of text, with quoted text and comments blotted out. */
function withoutContents(text: string): string {
  let code = '';
  parser.parse(text).iterate({
    enter: ({ name, from, to }) => {
      if (name === 'Text' || name.endsWith('Comment'))
        code += text.slice(code.length, from) + (name === 'Text' ? '"' : ' ').repeat(to - from);
    },
  });
  return (code + text.slice(code.length)).replace(/“[^“”]*”/g, (quoted) => `“${'"'.repeat(quoted.length - 2)}”`);
}
