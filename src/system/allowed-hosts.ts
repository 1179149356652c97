import { TEXT } from '../property-tab/kinds/simple.js';

const ENTRY = /^(\*\.)?([\w-]+(\.[\w-]+)*|\[[\da-f:.]+\])(:\d{1,5})?$/;

/** A host as a URL spells it, with `*.` before it for its sub-domains, and a port after it to allow only that one. */
export const ALLOWED_HOST = TEXT.transform((text) => text.trim().toLowerCase()).refine(
  (entry) => ENTRY.test(entry) && URL.canParse(`http://${entry.replace('*.', '')}`),
  'must list hosts with no http:// or path, such as api.example.com, *.example.com or 10.0.0.5:8080.',
);
