import { PatternProblem } from './problem.js';

/** One of Java's number patterns, such as `#,##0.00;(#,##0.00)`. */
export interface NumberPattern {
  readonly leastWhole: number;
  readonly leastPlaces: number;
  readonly mostPlaces: number;
  /** 0 where digits are not grouped. */
  readonly groupSize: number;
  readonly multiplier: number;
  /** Before and after a positive number, and then a negative one. */
  readonly affixes: readonly string[];
}

const AFFIX = String.raw`(?:'[^']*'|[^'#0,.;])*`;
const SIDE = `(${AFFIX})([#0,.]+)(${AFFIX})`;
const PATTERN = new RegExp(`^${SIDE}(?:;${SIDE})?$`, 'u');
const MAX_DIGITS = 100;

export function readNumberPattern(pattern: string): NumberPattern {
  const [, before = '', digits = '', after = '', negativeBefore = '', negative, negativeAfter = ''] =
    PATTERN.exec(pattern) ?? [];
  const [whole = '', places = '', ...extra] = digits.split('.');
  const wholeDigits = whole.replaceAll(',', '');
  const isOrdered = /^#*0*$/.test(wholeDigits) && /^0*#*$/.test(places) && !whole.endsWith(',');
  if (!isOrdered || extra.length > 0 || wholeDigits + places === '' || digits.length > MAX_DIGITS) {
    throw new PatternProblem('This is not a number pattern. Write one such as "#,##0.00", "000" or "0.0%".');
  }
  const zeros = (text: string): number => text.replace(/[^0]/g, '').length;
  const signs = (before + after).replace(/'[^']*'/g, '');
  const negatives = negative && (negativeBefore !== before || negativeAfter !== after);
  return {
    // Java reads #.## as 0.##.
    leastWhole: zeros(digits) === 0 && whole !== '' ? 1 : zeros(whole),
    leastPlaces: zeros(places),
    mostPlaces: places.length,
    groupSize: whole.includes(',') ? whole.length - whole.lastIndexOf(',') - 1 : 0,
    multiplier: signs.includes('%') ? 100 : signs.includes('‰') ? 1000 : 1,
    affixes: [before, after, ...(negatives ? [negativeBefore, negativeAfter] : [`-${before}`, after])].map(unquoted),
  };
}

function unquoted(affix: string): string {
  return affix.replace(/''|'((?:[^']|'')*)'/g, (_, inside?: string) => inside?.replaceAll("''", "'") ?? "'");
}
