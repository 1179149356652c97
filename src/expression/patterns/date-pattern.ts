import { PatternProblem } from './problem.js';

/** A run of one letter, such as `MMM`, or text that stands for itself. */
export type Piece = { readonly letter: string; readonly count: number } | { readonly text: string };

/** The longest run of each letter that has a meaning. */
const LONGEST: Readonly<Record<string, number>> = {
  ...{ y: 4, u: 4, Y: 4, Q: 2, M: 4, w: 2, d: 2, D: 3, E: 4 },
  ...{ a: 1, H: 2, h: 2, m: 2, s: 2, S: 9, X: 3, Z: 3, z: 3 },
};

/** Splits one of Java's date patterns, and refuses those that are surely a slip of the shift key. */
export function readDatePattern(pattern: string): Piece[] {
  const pieces = [...pattern.matchAll(/''|'(?:[^']|'')*'|([A-Za-z])\1*|[^]/gu)].map(([run, letter]): Piece => {
    if (run === "'") throw new PatternProblem("A ' in this date pattern is not closed. Write '' for an apostrophe.");
    if (!letter)
      return {
        text: run.startsWith("'") && run !== "''" ? run.slice(1, -1).replaceAll("''", "'") : run.replace("''", "'"),
      };
    if (run.length <= (LONGEST[letter] ?? 0)) return { letter: letter === 'u' ? 'y' : letter, count: run.length };
    throw new PatternProblem(
      `${run} has no meaning in a date pattern. Write one such as "dd/MM/yyyy HH:mm:ss", with any words in single quotes.`,
    );
  });
  const has = (letters: string): boolean => hasAny(pieces, letters);
  if (!pieces.some((piece) => 'letter' in piece)) {
    throw new PatternProblem('This is not a date pattern. Write one such as "dd/MM/yyyy".');
  }
  if (has('Y') && !has('w')) throw new PatternProblem('Write yyyy for the year: Y is the year of a numbered week.');
  if (has('D') && has('M')) throw new PatternProblem('Write dd for the day of the month: D is the day of the year.');
  if (has('m') && has('yd') && !has('Hhs')) throw new PatternProblem('Write MM for the month: mm is the minutes.');
  return pieces;
}

export function hasAny(pieces: readonly Piece[], letters: string): boolean {
  return pieces.some((piece) => 'letter' in piece && letters.includes(piece.letter));
}

/** Stands on both sides of an offset that is to be written Z if it is zero. */
export const OFFSET_MARK = '\u0001';

const TEMPLATES: Readonly<Record<string, readonly string[]>> = {
  y: ['FMYYYY', 'YY', 'YYYY'],
  Y: ['FMIYYY', 'IY', 'IYYY'],
  Q: ['Q', '"0"Q'],
  M: ['FMMM', 'MM', 'Mon', 'FMMonth'],
  w: ['FMIW', 'IW'],
  d: ['FMDD', 'DD'],
  D: ['FMDDD', 'FMDDD', 'DDD'],
  E: ['Dy', 'Dy', 'Dy', 'FMDay'],
  a: ['AM'],
  H: ['FMHH24', 'HH24'],
  h: ['FMHH12', 'HH12'],
  m: ['FMMI', 'MI'],
  s: ['FMSS', 'SS'],
  S: ['FF1', 'FF2', 'FF3', 'FF4', 'FF5', 'FF6', 'FF6"0"', 'FF6"00"', 'FF6"000"'],
  X: ['TZH', 'TZH""TZM', 'TZH:TZM'].map((offset) => `"${OFFSET_MARK}"${offset}"${OFFSET_MARK}"`),
  Z: ['TZH""TZM'],
  z: ['TZ'],
};

/** The same pattern for `to_char`. Empty quotes keep two fields from being read as a third. */
export function dateTemplate(pieces: readonly Piece[]): string {
  const written = pieces.map((piece) => {
    if ('text' in piece) return /^[-/:. ]$/.test(piece.text) ? piece.text : `"${piece.text.replace(/["\\]/g, '\\$&')}"`;
    const templates = TEMPLATES[piece.letter] ?? [];
    return templates[piece.count - 1] ?? templates.at(-1) ?? '';
  });
  return written.reduce((all, next) => (/[\w.]$/.test(all) && /^\w/.test(next) ? `${all}""${next}` : all + next), '');
}
