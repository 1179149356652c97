import { MAX_FOOTER_ROWS, MAX_HEADER_LINE } from '../formats/limits.js';
import type { OptionName, ReadOptions } from '../formats/read-options.js';
import { UserError } from '../platform/user-error.js';
import { formatCount, quoted } from '../platform/wording.js';

export const OPTION_LABELS: Readonly<Record<OptionName, string>> = {
  entry: 'File',
  sheet: 'Sheet',
  recordPath: 'Records at',
  encoding: 'Encoding',
  headerRow: 'Header row',
  footerRows: 'Footer rows',
  decimal: 'Decimal mark',
  dateFormat: 'Date format',
  timeZone: 'Time zone',
  widths: 'Fixed widths',
};

/** The options with one more, from its text. Empty text leaves it to be worked out. */
export function withOption(options: ReadOptions, name: string, text: string): ReadOptions {
  if (!Object.hasOwn(OPTION_LABELS, name) || text.trim() === '') return options;
  return { ...options, [name]: valueOf(name as OptionName, text) };
}

function valueOf(name: OptionName, text: string): string | number {
  const refusal = (allowed: string): UserError =>
    new UserError(`${OPTION_LABELS[name]} must be ${allowed}, not ${quoted(text)}.`);
  if (name === 'decimal' && text !== '.' && text !== ',') throw refusal('"." or ","');
  if (name === 'sheet' || name === 'entry' || name === 'recordPath') return text;
  if (name !== 'headerRow' && name !== 'footerRows') return text.trim();
  const most = name === 'headerRow' ? MAX_HEADER_LINE : MAX_FOOTER_ROWS;
  if (!/^\s*\d+\s*$/.test(text) || Number(text) > most) throw refusal(`a whole number from 0 to ${formatCount(most)}`);
  return Number(text);
}
