import { templateSpans, type Span } from '../../expression/index.js';

/** SQL's own strings, quoted names and comments, in which a brace is only a brace; or else an opening one. */
const PIECES =
  /\b[eE]'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|`[^`]*`|(?<!\w)\$([A-Za-z_]\w*|)\$.*?\$\1\$|--[^\n]*|\/\*.*?\*\/|\{/gs;

/** Where the expression of each `{…}` stands in a datasource's statement, and the start of one that is never closed. */
export function statementSpans(text: string): { spans: Span[]; unclosed?: Span } {
  const spans: Span[] = [];
  const pieces = new RegExp(PIECES);
  for (let piece = pieces.exec(text); piece; piece = pieces.exec(text)) {
    if (piece[0] !== '{') continue;
    const [found] = templateSpans(`$${text.slice(piece.index)}`).spans;
    if (!found) return { spans, unclosed: { from: piece.index, to: piece.index + 1 } };
    pieces.lastIndex = piece.index + found.to;
    spans.push({ from: piece.index + 1, to: pieces.lastIndex - 1 });
  }
  return { spans };
}

/** The statement with each of its expressions rewritten. */
export function mapStatement(text: string, map: (expression: string) => string): string {
  return statementSpans(text).spans.reduceRight(
    (result, { from, to }) => result.slice(0, from) + map(text.slice(from, to)) + result.slice(to),
    text,
  );
}
