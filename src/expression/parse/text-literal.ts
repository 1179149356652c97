const ESCAPES: Readonly<Record<string, string>> = { '"': '"', "'": "'", '\\': '\\', n: '\n', t: '\t' };
const CLOSED = /^(["'])(?:\\.|(?!\1)[^\\])*\1$/s;

export function isClosed(literal: string): boolean {
  return CLOSED.test(literal);
}

/** A backslash that starts no escape stays, so `"\d"` is what a regular expression needs. */
export function readText(literal: string): string {
  const inside = literal.slice(1, isClosed(literal) ? -1 : undefined);
  return inside.replace(/\\(.)/gs, (whole, character: string) => ESCAPES[character] ?? whole);
}

export function writeText(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&')}"`;
}
