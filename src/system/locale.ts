import { TEXT } from '../property-tab/kinds/simple.js';

export const COMMON_LOCALES = [
  'en',
  'en-GB',
  'en-US',
  'en-IN',
  'de',
  'de-CH',
  'es',
  'fr',
  'it',
  'nl',
  'pl',
  'pt-BR',
  'sv',
];

/** A language tag in its usual spelling, so `en_gb` is `en-GB`. */
export const LOCALE = TEXT.transform(canonical).refine(
  (tag) => tag !== '',
  'must be a language, with a country if you like, such as en, en-GB or de.',
);

function canonical(typed: string): string {
  try {
    const { baseName } = new Intl.Locale(typed.trim().replaceAll('_', '-'));
    return Intl.NumberFormat.supportedLocalesOf(baseName)[0] ?? '';
  } catch {
    return '';
  }
}
