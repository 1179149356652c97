import type { OptionName } from '../formats/read-options.js';

/** The reader's options that a collector can have, as fields of the same names, with their labels. */
export const OPTION_LABELS = {
  sheet: 'Sheet',
  recordPath: 'Record Path',
  widths: 'Fixed Widths',
  encoding: 'Encoding',
  headerRow: 'Header Row',
  footerRows: 'Footer Rows',
  decimal: 'Decimal Mark',
  dateFormat: 'Date Format',
  timeZone: 'Time Zone',
} as const satisfies Partial<Record<OptionName, string>>;

export type CollectorOption = keyof typeof OPTION_LABELS;
