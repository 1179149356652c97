import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';

/** What one `${…}` gave. */
export interface Value {
  readonly text: string | null;
  /** What it is outside quotes in a JSON body, such as `12.50`. Unless given, its text in quotes, or `null`. */
  readonly json?: string;
}

/** A template once evaluated: what its author wrote, and the values between. Only the former can name a credential. */
export type Filled = readonly (string | Value)[];

export interface Credentials {
  readonly userName: string;
  readonly password: string;
}

const CREDENTIAL = /(%USERNAME%|%PASSWORD%)/;

const XML: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };

/** How a value is written so that it stays one value in each place. */
export const ESCAPES = {
  url: (text): string => encodeURIComponent(text),
  form: (text): string => new URLSearchParams({ '': text }).toString().slice(1),
  header: (text): string => text.replace(/\p{Control}+/gu, ' '),
  json: (text): string => JSON.stringify(text).slice(1, -1),
  xml: (text): string => {
    if (/[^\P{Control}\t\n\r\x7f-\x9f]/u.test(text))
      throw new UserError(`${quoted(ESCAPES.header(text))} holds a control character, which XML cannot carry.`);
    return text.replace(/[&<>"'\t\n\r]/g, (sign) => XML[sign] ?? `&#${sign.charCodeAt(0)};`);
  },
  text: (text): string => text,
} satisfies Record<string, (text: string) => string>;

export type Place = keyof typeof ESCAPES;

export function usesCredentials(filled: Filled): boolean {
  return filled.some((piece) => typeof piece === 'string' && CREDENTIAL.test(piece));
}

/** Without `credentials`, their names stay as they are written, and the text is safe to show. */
export function fill(filled: Filled, place: Place, credentials?: Credentials): string {
  let whole = '';
  let inQuotes = false;
  for (const piece of credentials ? filled.flatMap((each) => withCredentials(each, credentials)) : filled) {
    if (typeof piece === 'string') {
      whole += piece;
      if (place === 'json') for (const [sign] of piece.matchAll(/\\.|"/gs)) inQuotes = inQuotes !== (sign === '"');
    } else {
      whole +=
        place === 'json' && !inQuotes ? (piece.json ?? JSON.stringify(piece.text)) : ESCAPES[place](piece.text ?? '');
    }
  }
  return whole;
}

function withCredentials(piece: string | Value, { userName, password }: Credentials): Filled {
  if (typeof piece !== 'string') return [piece];
  return piece
    .split(CREDENTIAL)
    .map((part, index) => (index % 2 === 0 ? part : { text: part === '%USERNAME%' ? userName : password }));
}
