import type { Piece } from '../../engine/collecting/ask.js';

/** One character as it stands, or a wildcard. */
type Token = { readonly is: string } | '*' | '?';

/** `*` is any text, `?` one character, and `;` parts alternatives, but not in an expression's value. Case is ignored. */
export function matcherOf(pieces: readonly Piece[] = []): (name: string) => boolean {
  let tokens: Token[] = [];
  const alternatives = [tokens];
  const add = (text: string, isTyped: boolean): number =>
    tokens.push(
      ...Array.from(folded(text), (sign): Token => (isTyped && (sign === '*' || sign === '?') ? sign : { is: sign })),
    );
  for (const piece of pieces) {
    if (typeof piece !== 'string') add('value' in piece ? (piece.value ?? '') : '', false);
    else {
      piece.split(/\s*;\s*/).forEach((part, at) => {
        if (at > 0) alternatives.push((tokens = []));
        add(part, true);
      });
    }
  }
  if (pieces.length === 0) return () => true;
  return (name) => alternatives.some((each) => matches(each, Array.from(folded(name))));
}

function folded(text: string): string {
  return text.normalize().toLowerCase();
}

/** Only the last `*` is ever tried again. A regular expression would take exponential time over several. */
function matches(tokens: readonly Token[], name: readonly string[]): boolean {
  let [at, next, star, mark] = [0, 0, -1, 0];
  while (at < name.length) {
    const token = tokens[next];
    if (token === '*') [star, mark] = [next++, at];
    else if (token === '?' || token?.is === name[at]) [at, next] = [at + 1, next + 1];
    else if (star < 0) return false;
    else [at, next] = [++mark, star + 1];
  }
  return tokens.slice(next).every((token) => token === '*');
}
