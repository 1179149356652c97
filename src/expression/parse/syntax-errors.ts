import type { SyntaxNode, Tree } from '@lezer/common';
import { quoted } from '../../platform/wording.js';
import type { ExpressionError, Span } from '../errors.js';
import { isClosed } from './text-literal.js';
import { tokensOf, type Token } from './tokens.js';

/** An error this close to the last is nearly always the parser finding its feet again. */
const TOKENS_BETWEEN_ERRORS = 3;

/** What people bring from spreadsheets, SQL and word processors. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^<>/, 'Write != for "is not equal to".'],
  [/^and\b/i, 'Write && for "and".'],
  [/^(or\b|\|)/i, 'Write || for "or".'],
  [/^&/, 'Write && for "and", or + to join text.'],
  [/^;/, 'Separate arguments with commas.'],
  [/^[“”‘’]/, 'Put text in straight quotes.'],
  [/^\.\d/, 'Write a 0 before the point.'],
  [/^=/, 'An expression does not start with =, and == compares two values.'],
];

export function syntaxErrors(tree: Tree, text: string): ExpressionError[] {
  const tokens = tokensOf(tree);
  if (tokens.length === 0) return [syntaxError('The expression is empty.', { from: 0, to: text.length })];

  const errors: ExpressionError[] = [];
  let next = 0;
  let quietUntil = 0;
  tree.iterate({
    enter: ({ type, from, to, node }) => {
      while ((tokens[next]?.from ?? Infinity) < from) next++;
      if (type.name === 'Text' && !isClosed(text.slice(from, to))) {
        errors.push(syntaxError('This text has no closing quote.', { from, to }));
        quietUntil = Infinity;
      } else if (type.name === 'BlockComment' && !text.slice(from + '/*'.length, to).endsWith('*/')) {
        errors.push(syntaxError('This comment has no closing */.', { from, to }));
        quietUntil = Infinity;
      } else if (type.isError) {
        if (next >= quietUntil) errors.push(explain(node, tokens[next - 1], tokens[next], text));
        quietUntil = Math.max(quietUntil, next + TOKENS_BETWEEN_ERRORS);
      }
    },
  });
  return errors;
}

function explain(node: SyntaxNode, before: Token | undefined, found: Token | undefined, text: string): ExpressionError {
  if (before && text.slice(before.from, before.to) === '%') {
    return syntaxError('% gives the remainder of a division, so a value must follow it. For 10% write 0.1.', before);
  }
  if (
    before?.type === 'Text' &&
    found?.type === 'Text' &&
    before.to === found.from &&
    text[found.from] === text[before.from]
  ) {
    const quote = text.charAt(found.from);
    const message = `A quote inside text is not doubled. Write \\${quote} for it, as in ${quote}a\\${quote}b${quote}.`;
    return syntaxError(message, { from: found.from - 1, to: found.from + 1 });
  }
  if (!found) return explainEnd(node, before, text);
  const pair = before?.to === found.from ? text.slice(before.from, found.to) : '';
  if (node.parent?.type.isTop && before && /^[)\]]$/.test(found.type) && endsValue(before)) {
    return syntaxError(`This ${found.type} has no opening bracket.`, found);
  }
  const from = before && pair === '<>' ? before.from : found.from;
  const hint = HINTS.find(([pattern]) => pattern.test(text.slice(from)))?.[1];
  const message = `${quoted(text.slice(from, found.to))} was not expected here. ${hint ?? expectation(before, text)}`;
  return syntaxError(message, { from, to: found.to });
}

function explainEnd(node: SyntaxNode, last: Token | undefined, text: string): ExpressionError {
  const opening = node.parent?.getChild('(') ?? node.parent?.getChild('[');
  if (opening) return syntaxError(`This ${opening.name} has no closing ${opening.name === '(' ? ')' : ']'}.`, opening);
  return syntaxError(`The expression ends too soon. ${expectation(last, text)}`, last ?? node);
}

function expectation(before: Token | undefined, text: string): string {
  if (!before) return 'An expression starts with a value.';
  if (before.type === '.') return "An attribute's name or a position must follow the dot.";
  if (endsValue(before)) return 'An operator or a comma may be missing before it.';
  return `A value must follow ${quoted(text.slice(before.from, before.to))}.`;
}

function endsValue({ type }: Token): boolean {
  return /^(\w+|[)\]])$/.test(type);
}

function syntaxError(message: string, { from, to }: Span): ExpressionError {
  return { code: 'syntax', message, span: { from, to } };
}
