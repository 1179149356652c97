import type { Tree } from '@lezer/common';
import { nameKey } from '../../platform/names.js';
import type { Span } from '../errors.js';
import { parser } from '../generated/parser.js';
import { writeText } from './text-literal.js';

export interface Token extends Span {
  /** The grammar's name for it: `Name`, `Text`, `(`. */
  readonly type: string;
}

export function isComment(type: string): boolean {
  return type === 'LineComment' || type === 'BlockComment';
}

/** The tree's leaves in order, without comments, including those that error recovery stepped over. */
export function tokensOf(tree: Tree): Token[] {
  const tokens: Token[] = [];
  tree.iterate({
    enter: ({ name, from, to, node }) => {
      if (to > from && !node.firstChild && !isComment(name)) tokens.push({ type: name, from, to });
    },
  });
  return tokens;
}

export function isPlainName(name: string): boolean {
  const [first] = tokensOf(parser.parse(name));
  return first?.type === 'Name' && first.to - first.from === name.length;
}

/** An attribute's name as it is written after a dot. */
export function writeMember(name: string): string {
  return isPlainName(name) ? name : writeText(name);
}

/** `in.Qty`, `in."first name"`. */
export function attributeReference(pipeName: string, attributeName: string): string {
  return `${pipeName}.${writeMember(attributeName)}`;
}

/** The `nameKey` of each function that the text calls. */
export function namesCalled(text: string): string[] {
  const tokens = tokensOf(parser.parse(text));
  return tokens.flatMap(({ type, from, to }, index) =>
    type === 'Name' && tokens[index + 1]?.type === '(' ? nameKey(text.slice(from, to)) : [],
  );
}
