import { type Conversion, type DecimalMark, isDigit, type Refusal, type Spelling } from './conversion.js';

const MINUS = 0x2d;
const ZERO = 0x30;

const NOT_A_NUMBER: Refusal = { reason: 'is not a number' };
const LIKE_A_CODE: Refusal = { reason: 'would lose its leading zero or + as a number' };
const OTHER_CURRENCY: Refusal = { reason: 'is in another currency than the values above it' };
export const OUT_OF_RANGE: Refusal = { reason: 'is too large or too small to store' };

/** An exponent is written out in full, so it needs a bound. This one is well beyond a Float's. */
const MAX_EXPONENT = 1_000;

const CURRENCY = String.raw`(?:US|AU|CA|NZ|HK|[ACRS])\$|\p{Sc}|(?<![A-Z])(?:EUR|USD|GBP|CHF|JPY|CNY|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč)(?![A-Z\d])`;
const FIRST_CURRENCY = new RegExp(String.raw`^([-−+(]?)\s*(${CURRENCY})\s*`, 'u');
const LAST_CURRENCY = new RegExp(String.raw`\s{0,4}(${CURRENCY})([-−)]?)$`, 'u');

const FULL_WIDTH = /[！-～]/g;
const IP_ADDRESS = /^(?:[01]?\d\d?|2[0-4]\d|25[0-5])(?:\.(?:[01]\d\d|2[0-4]\d|25[0-5])){3}$/;

function digitsPattern(decimal: DecimalMark | undefined): RegExp {
  const group = `[ \u00a0\u202f\u2009'’${{ '.': ',', ',': '.', none: '' }[decimal ?? 'none']}]`;
  const thousands = String.raw`[1-9]\d{0,2}(?<group>${group})\d{3}(?:\k<group>\d{3})*`;
  const lakhs = decimal === '.' ? String.raw`|[1-9]\d?(?:,\d\d)+,\d{3}` : '';
  const fraction = decimal ? String.raw`(?:[${decimal}](?<fraction>\d*))?` : '';
  return new RegExp(String.raw`^(?<whole>\d*|${thousands}${lakhs})${fraction}(?:[eE](?<exponent>[-+]?\d+))?$`);
}

/** Reads a number as people write it, and gives it in the plain form `-1234.50`. */
export function numberReader({ decimal, cautious, currency }: Spelling): Conversion {
  const pattern = digitsPattern(decimal);
  const mark = decimal?.charCodeAt(0);
  return (text) => {
    if (isPlain(text, mark)) return decimal === ',' ? text.replace(',', '.') : text;
    const { bare, symbol } = withoutCurrency(text.trim().replace(FULL_WIDTH, (wide) => wide.normalize('NFKC')));
    // A spreadsheet's accounting format shows zero as a currency sign and a dash.
    const { digits, sign } = withoutSign(symbol && bare === '-' ? '0' : bare);
    const { whole, fraction, exponent } = pattern.exec(digits)?.groups ?? {};
    if (whole === undefined || (!whole && !fraction)) return NOT_A_NUMBER;
    if (cautious) {
      // "1." is an item in a list, and 12E3 is a part number.
      if (fraction === '' || (exponent && !fraction && isDigit(exponent.charCodeAt(0)))) return NOT_A_NUMBER;
      if (IP_ADDRESS.test(text)) return NOT_A_NUMBER;
      if (/^0\d/.test(whole) || (sign === '+' && !fraction && !symbol)) return LIKE_A_CODE;
    }
    if (Math.abs(Number(exponent ?? 0)) > MAX_EXPONENT) return OUT_OF_RANGE;
    if (symbol && currency && (currency.seen ??= symbol) !== symbol) {
      if (!currency.allow) return OTHER_CURRENCY;
      currency.allow(symbol);
    }
    return (sign === '-' ? '-' : '') + plainDigits(whole.replace(/\D/g, ''), fraction ?? '', Number(exponent ?? 0));
  };
}

function isPlain(text: string, decimalMark: number | undefined): boolean {
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  let at = start;
  while (at < text.length && isDigit(text.charCodeAt(at))) at++;
  if (at === start || (at > start + 1 && text.charCodeAt(start) === ZERO)) return false;
  if (at === text.length) return true;
  if (text.charCodeAt(at) !== decimalMark || ++at === text.length) return false;
  while (at < text.length && isDigit(text.charCodeAt(at))) at++;
  return at === text.length;
}

function withoutCurrency(text: string): { bare: string; symbol?: string } {
  const first = FIRST_CURRENCY.exec(text);
  if (first) return { bare: (first[1] ?? '') + text.slice(first[0].length), symbol: first[2] };
  const last = LAST_CURRENCY.exec(text);
  return last ? { bare: text.slice(0, last.index) + (last[2] ?? ''), symbol: last[1] } : { bare: text };
}

function withoutSign(text: string): { digits: string; sign?: '-' | '+' } {
  if (text.startsWith('(') && text.endsWith(')')) return { digits: text.slice(1, -1).trim(), sign: '-' };
  if (text.startsWith('-') || text.startsWith('−')) return { digits: text.slice(1).trimStart(), sign: '-' };
  if (text.endsWith('-') || text.endsWith('−')) return { digits: text.slice(0, -1), sign: '-' };
  return text.startsWith('+') ? { digits: text.slice(1), sign: '+' } : { digits: text };
}

function plainDigits(whole: string, fraction: string, exponent: number): string {
  const point = whole.length + exponent;
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const before = digits.slice(0, Math.max(0, point)).replace(/^0+/, '') || '0';
  const after = digits.slice(Math.max(0, point));
  return after ? `${before}.${after}` : before;
}
