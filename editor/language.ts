import { HighlightStyle, LRLanguage, syntaxHighlighting } from '@codemirror/language';
import { styleTags, tags } from '@lezer/highlight';
import { parser } from '../src/expression/generated/parser.js';

const highlighted = styleTags({
  'Number Position': tags.number,
  Text: tags.string,
  Name: tags.name,
  'Call/Name': tags.function(tags.name),
  Variable: tags.special(tags.name),
  'LineComment BlockComment': tags.comment,
});

const colours = HighlightStyle.define([
  { tag: tags.number, color: 'var(--syntax-number)' },
  { tag: tags.string, color: 'var(--syntax-text)' },
  { tag: tags.name, color: 'var(--syntax-name)' },
  { tag: tags.function(tags.name), color: 'var(--syntax-function)' },
  { tag: tags.special(tags.name), color: 'var(--syntax-variable)' },
  { tag: tags.comment, color: 'var(--text-muted)', fontStyle: 'italic' },
]);

export const language = [
  LRLanguage.define({
    parser: parser.configure({ props: [highlighted] }),
    languageData: {
      commentTokens: { line: '//', block: { open: '/*', close: '*/' } },
      closeBrackets: { brackets: ['(', '[', '"'], before: ')],' },
    },
  }),
  syntaxHighlighting(colours),
];
