import { UserError } from '../platform/user-error.js';
import { formatCount, quoted } from '../platform/wording.js';

const MOST_RECIPIENTS = 500;
const MOST_LENGTH = 254;

const ATOM = String.raw`[^\s\p{Cc}@<>()[\]\\,;:"]+`;
const ADDRESS = new RegExp(`^${ATOM}@${ATOM}$`, 'u');

/** A name in quotes may hold a separator. */
const ENTRY = /(?:"[^"]*"|[^,;\r\n])+/g;

export function isAddress(text: string): boolean {
  return text.length <= MOST_LENGTH && ADDRESS.test(text);
}

/** Each address once. A text may list several, and may give names as mail programs do: `Ann <ann@example.com>`. */
export function readAddresses(texts: readonly string[]): string[] {
  const entries = texts.flatMap((text) => text.match(ENTRY) ?? []).map((entry) => entry.trim());
  const addresses = new Map<string, string>();
  for (const entry of entries.filter(Boolean)) {
    const address = /^(?:"[^"]*"\s*|[^<>@"]*)<([^<>]*)>$/.exec(entry)?.[1] ?? entry;
    if (!isAddress(address)) throw new UserError(`${quoted(entry)} is not an email address.`);
    addresses.set(address.toLowerCase(), address);
  }
  if (addresses.size > MOST_RECIPIENTS)
    throw new UserError(`A mail can have at most ${formatCount(MOST_RECIPIENTS)} recipients.`);
  return [...addresses.values()];
}
