import type { DateOrder, DecimalMark } from '../../formats/values/conversion.js';

/** How a Locale writes numbers and dates. */
export interface Conventions {
  readonly decimal: DecimalMark;
  readonly group: string;
  /** Unset where dates are written as `2026-03-31`, which needs no order to be read. */
  readonly dateOrder?: DateOrder;
  readonly dateMark: string;
}

/** English with no country says nothing of the order of day and month. */
const NEUTRAL_LOCALE = 'en';

const ISO_DATES = { dateMark: '-' };
const known = new Map<string, Conventions>([[NEUTRAL_LOCALE, { decimal: '.', group: ',', ...ISO_DATES }]]);

export function conventionsOf(locale: string): Conventions {
  const conventions = known.get(locale) ?? { ...numberMarks(locale), ...dateLayout(locale) };
  known.set(locale, conventions);
  return conventions;
}

function numberMarks(locale: string): Pick<Conventions, 'decimal' | 'group'> {
  const parts = new Intl.NumberFormat(locale, { numberingSystem: 'latn' }).formatToParts(1234567.5);
  const mark = (type: string): string | undefined => parts.find((part) => part.type === type)?.value;
  return { decimal: mark('decimal') === ',' ? ',' : '.', group: mark('group') ?? ' ' };
}

function dateLayout(locale: string): Pick<Conventions, 'dateOrder' | 'dateMark'> {
  const options = { calendar: 'gregory', year: 'numeric', month: '2-digit', day: '2-digit' } as const;
  const [first, mark] = new Intl.DateTimeFormat(locale, options).formatToParts(0);
  const dateMark = /[-/.]/.exec(mark?.value ?? '')?.[0];
  if (!dateMark || first?.type === 'year') return ISO_DATES;
  return { dateOrder: first?.type === 'day' ? 'dayFirst' : 'monthFirst', dateMark };
}
