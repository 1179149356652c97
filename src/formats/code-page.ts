import chardet from 'chardet';
import iconv from 'iconv-lite';
import type { Reading } from './ambiguous-file-error.js';
import { shown } from './file-problems.js';

const WESTERN = 'windows-1252';
const USUAL = [WESTERN, 'windows-1250', 'windows-1251', 'Shift_JIS', 'macintosh', 'cp850'];
/** Control codes, a run of accents, or a sign or a capital accent inside a word: another code page's letters. */
const GARBLED =
  /[\x80-\x9f\ufffd]|[^\p{ASCII}\s]{4}|[a-z][£¥¦¨¯³¹¼¾¿±‚„†‡ˆ‰‹˜]\p{L}|[a-z][ŸŽŠŒ]|\p{L}[ŸŽŠŒ][a-z]|[£¥¯][à-ÿ]/u;
/** chardet counts common runs of letters, and from fewer different words than this its answer is chance. */
const FEW_WORDS = 6;
const MANY_WORDS = 30;
/** What chardet gives to an Asian encoding that merely decodes. */
const NO_CONFIDENCE = 10;
const FAIR_CONFIDENCE = 35;

/** The code page of text that is not Unicode, where chardet's findings are enough to tell. */
export function likelyCodePage(sample: Buffer): string | undefined {
  const matches = chardet.analyse(sample);
  const [best] = matches;
  const western = matches.find(({ name }) => name === WESTERN || name === 'ISO-8859-1')?.confidence ?? 0;
  const words = new Set(sample.toString('latin1').match(/[a-z]{0,30}[\x80-\xff][a-z\x80-\xff]*/gi)).size;
  const isAhead = best !== undefined && best.confidence > NO_CONFIDENCE && best.confidence >= 1.5 * western;
  if (!GARBLED.test(iconv.decode(sample, WESTERN))) {
    if (words < FEW_WORDS || !isAhead) return WESTERN;
  } else if (isAhead && best.confidence >= FAIR_CONFIDENCE) return best.name;
  if (words < MANY_WORDS) return undefined;
  return isAhead ? best.name : WESTERN;
}

/** The different ways to read the sample, each with some of its text. */
export function codePageReadings(sample: Buffer): Reading[] {
  const found = chardet.analyse(sample).filter(({ confidence }, at) => at < 3 && confidence > NO_CONFIDENCE);
  const readings = new Map<string, Reading>();
  for (const name of [...found.map((match) => match.name), ...USUAL].filter((each) => iconv.encodingExists(each))) {
    const text = iconv.decode(sample, name);
    if (/[\x80-\x9f\ufffd]/.test(text) || readings.has(text)) continue;
    readings.set(text, { value: name, label: `${name}: ${shown(/.{0,30}[^\p{ASCII}].*/u.exec(text)?.[0] ?? text)}` });
  }
  return [...readings.values()];
}
