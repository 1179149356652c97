import type { SyntaxNode, Tree } from '@lezer/common';
import { formatCount } from '../../platform/wording.js';
import type { ExpressionError, Span } from '../errors.js';
import { parser } from '../generated/parser.js';
import { syntaxErrors } from './syntax-errors.js';
import type { BinaryOperator, NameSyntax, Syntax } from './syntax.js';
import { isClosed, readText } from './text-literal.js';
import { isComment } from './tokens.js';

export const MAX_LENGTH = 20_000;
/** Each operator of a chain is a level. Lezer breaks up a chain of about 150. */
export const MAX_DEPTH = 128;

const PUNCTUATION = new Set(['(', ')', '[', ']', ',', '.']);

export function parse(text: string): { syntax: Syntax; errors: ExpressionError[] } {
  const refusal = (message: string, span: Span): ReturnType<typeof parse> => ({
    syntax: { kind: 'broken', parts: [], span },
    errors: [{ code: 'limit', message, span }],
  });
  if (text.length > MAX_LENGTH) {
    const message = `An expression can have up to ${formatCount(MAX_LENGTH)} characters. Split it over several attributes.`;
    return refusal(message, { from: MAX_LENGTH, to: text.length });
  }
  const tree = parser.parse(text);
  const tooDeep = findTooDeep(tree);
  if (tooDeep) {
    const message = `Brackets, calls and operators can nest up to ${MAX_DEPTH} deep. Split this over several attributes.`;
    return refusal(message, tooDeep);
  }
  return { syntax: read(tree.topNode, text), errors: syntaxErrors(tree, text) };
}

function findTooDeep(tree: Tree): Span | undefined {
  const cursor = tree.cursor();
  // Neither the top node nor a leaf is a level.
  for (let depth = -1; depth <= MAX_DEPTH;) {
    if (cursor.firstChild()) depth++;
    else
      while (!cursor.nextSibling()) {
        if (!cursor.parent()) return undefined;
        depth--;
      }
  }
  return { from: cursor.from, to: cursor.to };
}

function read(node: SyntaxNode, text: string): Syntax {
  const span = { from: node.from, to: node.to };
  const source = (part: SyntaxNode): string => text.slice(part.from, part.to);
  const children = childrenOf(node);
  const all = (parts: readonly SyntaxNode[]): Syntax[] => parts.map((part) => read(part, text));
  const child = (index: number): Syntax => {
    const part = children[index];
    return part ? read(part, text) : { kind: 'broken', parts: [], span };
  };
  const name = (part: SyntaxNode): NameSyntax => ({
    kind: 'name',
    name: part.name === 'Text' ? readText(source(part)) : source(part),
    span: { from: part.from, to: part.to },
  });

  // Beside a syntax error, a name may be half of something else.
  if (node.type.isError || children.some((part) => part.type.isError || isUnclosedText(part, text))) {
    return { kind: 'broken', parts: all(children.filter((part) => part.firstChild)), span };
  }
  const [first = node, second = node] = children;
  switch (node.name) {
    case 'Expression':
      return child(0);
    case 'Number':
    case 'Position':
      return { kind: 'number', digits: source(node), span };
    case 'Text':
      return { kind: 'text', value: readText(source(node)), span };
    case 'Name':
      return name(node);
    case 'Variable':
      return { kind: 'variable', name: source(node), span };
    case 'List':
      return { kind: 'list', items: all(children), span };
    case 'Bracketed':
      return { kind: 'bracketed', inner: child(0), span };
    case 'Call':
      return { kind: 'call', callee: name(first), args: all(children.slice(1)), span };
    case 'Member':
      if (second.name === 'Position') return { kind: 'index', owner: child(0), position: child(1), span };
      return { kind: 'member', owner: child(0), member: name(second), span };
    case 'Index':
      return { kind: 'index', owner: child(0), position: child(1), span };
    case 'Unary':
      return { kind: 'unary', operator: first.name === '-' ? '-' : '!', operand: child(1), span };
    case 'Binary':
      return { kind: 'binary', operator: second.name as BinaryOperator, left: child(0), right: child(2), span };
    case 'Range':
      return { kind: 'range', first: child(0), last: child(2), span };
    case 'Assignment':
      return { kind: 'assignment', target: child(0), value: child(2), span };
    default:
      throw new Error(`The grammar's ${node.name} is not read`);
  }
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    if (!isComment(child.name) && !PUNCTUATION.has(child.name)) children.push(child);
  }
  return children;
}

function isUnclosedText(node: SyntaxNode, text: string): boolean {
  return node.name === 'Text' && !isClosed(text.slice(node.from, node.to));
}
