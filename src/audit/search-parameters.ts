import type { Request } from 'express';
import type { Actor } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { choiceParameter, textParameter } from '../platform/web/parameters.js';
import { quoted } from '../platform/wording.js';
import { dateKind } from '../property-tab/kinds/simple.js';
import { kindsFor, type AuditSearch } from './search.js';

export function isEntryId(text: string): boolean {
  return /^\d{1,18}$/.test(text);
}

export function searchOf({ query }: Request, actor: Actor): AuditSearch {
  const text = (name: string): string | undefined => textParameter(query, name)?.trim() || undefined;
  const checked = (name: string, fits: (value: string) => boolean, takes: string): string | undefined => {
    const value = text(name);
    if (value === undefined || fits(value)) return value;
    throw new UserError(`"${name}" must be ${takes}, not ${quoted(value)}.`);
  };
  const day = (name: string): string | undefined =>
    checked(name, (value) => dateKind.schema.safeParse(value).success, 'a date, such as 2026-03-31');
  return {
    user: text('user'),
    object: text('object'),
    kind: text('kind') ? choiceParameter(query, 'kind', kindsFor(actor)) : undefined,
    from: day('from'),
    to: day('to'),
    before: checked('before', isEntryId, "an entry's number"),
    entry: checked('entry', isEntryId, "an entry's number"),
  };
}

export function addressOf(path: string, search: AuditSearch): string {
  const given = Object.entries(search).filter((pair): pair is [string, string] => pair[1] !== undefined);
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}
