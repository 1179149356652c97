import chardet from 'chardet';
import iconv from 'iconv-lite';
import type { Reading } from './ambiguous-file-error.js';
import { shown } from './file-problems.js';

/** Offered when the user is asked, beside what chardet suggests. */
const USUAL = ['windows-1252', 'windows-1250', 'windows-1251', 'Shift_JIS', 'macintosh', 'cp850'];
/** What chardet gives to an encoding that merely decodes. */
const NO_CONFIDENCE = 10;

/** The encoding that chardet names, unless it has no confidence in any, or as much in two that read differently. */
export function namedEncoding(sample: Buffer): string | undefined {
  const matches = chardet.analyse(sample).filter(({ name }) => decodes(sample, name));
  const best = matches.filter(({ confidence }) => confidence > NO_CONFIDENCE && confidence === matches[0]?.confidence);
  return new Set(best.map(({ name }) => iconv.decode(sample, name))).size === 1 ? best[0]?.name : undefined;
}

/** The different ways to read the sample, each with some of its text. */
export function codePageReadings(sample: Buffer): Reading[] {
  const found = chardet.analyse(sample).filter(({ confidence }, at) => at < 3 && confidence > NO_CONFIDENCE);
  const readings = new Map<string, Reading>();
  for (const name of [...found.map((match) => match.name), ...USUAL].filter((each) => decodes(sample, each))) {
    const text = iconv.decode(sample, name);
    if (readings.has(text)) continue;
    readings.set(text, { value: name, label: `${name}: ${shown(/.{0,30}[^\p{ASCII}].*/u.exec(text)?.[0] ?? text)}` });
  }
  return [...readings.values()];
}

/** A byte that a code page leaves unassigned comes out as a control code. */
function decodes(sample: Buffer, encoding: string): boolean {
  return iconv.encodingExists(encoding) && !/[\x80-\x9f\ufffd]/.test(iconv.decode(sample, encoding));
}
