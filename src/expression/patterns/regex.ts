import { PatternProblem } from './problem.js';

export interface Regex {
  /** As PostgreSQL takes it. */
  readonly anywhere: string;
  /** Matches only the whole of a text. */
  readonly whole: string;
  readonly groups: number;
}

const OPTIONS = /^(?:\*\*\*:)?(?:\(\?([a-z]+)\))?/;
const SET = String.raw`\[\^?\]?(?:\[:\w*:\]|\[\.[^\]]*\.\]|\[=[^\]]*=\]|\\.|[^\]\\])*\]`;
const TOKEN = String.raw`\\.?|\(\?#[^)]*\)|\((?:\?<?.?)?|(?:[*+?]|\{\d[^}]*\}?)\??|.`;
const SPACING = String.raw`#[^\n]*|\s`;
const OPENINGS = ['(', '(?:', '(?=', '(?!', '(?<=', '(?<!'];
const RENAMED: Readonly<Record<string, string>> = { '\\b': '\\y', '\\B': '\\Y' };
const ANCHOR = /^(?:[|^$]|\\[AZmMyYbB])$/;
const MAX_REPEATS = 255;

/** Finds the usual mistakes. One that gets past is refused by PostgreSQL when it is used. */
export function readRegex(written: string): Regex {
  const [head = '', options = ''] = OPTIONS.exec(written) ?? [];
  if (/[^cimnpstwx]/.test(options)) refuse(`(?${options}) is not an option. (?i) ignores capitals`);
  const isSpaced = options.includes('x');
  const open: string[] = [];
  let [body, groups, canRepeat] = ['', 0, false];
  for (const token of tokensOf(written.slice(head.length), isSpaced)) {
    if (token.startsWith('(?#') || (isSpaced && /^[#\s]/.test(token))) continue;
    body += RENAMED[token] ?? token;
    if (/^(?:[*+?]|\{\d)/.test(token)) {
      if (!canRepeat) refuse(`${token} has nothing to repeat. For the sign itself write \\${token[0]}`);
      if (token.startsWith('{')) checkBounds(token);
      canRepeat = false;
    } else if (token.startsWith('(')) {
      if (!OPENINGS.includes(token)) refuse(`a group cannot start with ${token}`);
      if (token === '(' && open.every((outer) => outer === '(' || outer === '(?:')) groups++;
      open.push(token);
      canRepeat = false;
    } else {
      if (token === ')' && !open.pop()) refuse('a ) has no ( before it. For the sign itself write \\)');
      if (token.startsWith('\\')) checkEscape(token);
      canRepeat = !ANCHOR.test(token);
    }
  }
  if (open.length > 0) refuse('a ( is not closed. For the sign itself write \\(');
  return { anywhere: head + body, whole: `${head}\\A(?:${body})\\Z`, groups };
}

function* tokensOf(pattern: string, isSpaced: boolean): Generator<string> {
  const tokens = new RegExp([...(isSpaced ? [SPACING] : []), SET, TOKEN].join('|'), 'gsu');
  for (const [token] of pattern.matchAll(tokens)) {
    if (token === '[' || token === '[]' || token === '[^]') refuse('a [ is not closed. For the sign itself write \\[');
    yield token;
  }
}

function checkBounds(token: string): void {
  const [, least, most] = /^\{(\d+)(?:,(\d*))?\}/.exec(token) ?? refuse(`${token} is not a count such as {2} or {2,5}`);
  const [from, to] = [Number(least), Number(most || least)];
  if (from > to || to > MAX_REPEATS) refuse(`the counts in ${token} must rise, and be at most ${MAX_REPEATS}`);
}

function checkEscape(token: string): void {
  if (token === '\\') refuse('it ends with a backslash');
  if (/[a-z]/i.test(token) && !/[abBcefnrtuUvxdswDSWAmMyYZ]/.test(token)) refuse(`${token} has no meaning`);
}

function refuse(cause: string): never {
  throw new PatternProblem(`This regular expression is not valid: ${cause}.`);
}
