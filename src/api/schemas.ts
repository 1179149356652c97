import { z } from 'zod';
import type { Pairs } from '../changes/changes.service.js';
import { SEEN_TEXT } from '../changes/posted-save.js';
import { MOST_NOTE_LENGTH, type Saved } from '../engine/changes/change.js';
import { tableWithId, type Definitions } from '../model/definitions.js';
import { atField } from '../platform/field-error.js';
import { MAX_ID, numberParameter } from '../platform/web/parameters.js';
import type { Call } from './operation.js';

export const MOST_PER_PAGE = 1000;

export const ID = z.int().min(1).max(MAX_ID);
export const TIME = z.string().meta({ format: 'date-time' });
export const LIMIT = z.int().min(1).max(MOST_PER_PAGE).default(100).describe(`How many, up to ${MOST_PER_PAGE}.`);
export const BEFORE = ID.optional().describe('The "next" of the page before.');
export const NEXT = z.int().nullable().describe('Give it as "before" for the next page. Null on the last.');
export const NOTE = z.string().max(MOST_NOTE_LENGTH).optional().describe('Why, for the history and the audit.');
export const FILE_FORM = { 'multipart/form-data': z.object({ file: z.file() }) };

export const DAY = z.iso
  .date({ error: 'must be a date, such as 2026-03-31.' })
  .refine((text) => !text.startsWith('0000'), 'must be a date, such as 2026-03-31.');

export const VERSION = z
  .string()
  .regex(SEEN_TEXT, "must be a record's version, just as it was given.")
  .describe('As it was read. If the record has changed since, nothing is saved.');

export const VALUES = z
  .record(
    z.string(),
    z.union([z.string(), z.number(), z.boolean(), z.null()], { error: 'must be text, a number, true, false or null.' }),
  )
  .meta({
    id: 'Values',
    description:
      'By attribute. Integer and Decimal are given as text, so that no digit is lost, and are taken as text or as numbers. Float is a number, TrueFalse a boolean, Date 2026-03-31, and Datetime ISO 8601 with an offset. Empty text is taken as null.',
  });

export const MATCH = VALUES.refine((values) => Object.keys(values).length > 0, 'must name an attribute.').describe(
  'All the records that have these values.',
);

export function pairsOf(values: z.output<typeof VALUES> = {}): Pairs {
  return Object.entries(values).map(([name, value]) => [name, String(value ?? '')]);
}

export const SAVED = z
  .object({
    table: z.string(),
    recordset: z.int().nullable().describe('Null where nothing changed, or all of it in place.'),
    inserted: z.int(),
    updated: z.int(),
    deleted: z.int(),
  })
  .meta({ id: 'Saved' });

export function savedReply(model: Definitions, saved: Saved): z.output<typeof SAVED> {
  const { tableId, recordsetId, inserted, updated, deleted } = saved;
  return { table: tableWithId(model, tableId).name, recordset: recordsetId, inserted, updated, deleted };
}

export function flag(description: string): z.ZodOptional<z.ZodBoolean> {
  return z.boolean().optional().describe(description);
}

export function text(description: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().describe(description);
}

/** A part of the address that is a number. */
export function numberIn({ request }: Call, name: string, most = Number.MAX_SAFE_INTEGER): number {
  return atField(name, () => numberParameter(request.params, name, 0, most) ?? 0);
}

export function idIn(call: Call): number {
  return numberIn(call, 'id', MAX_ID);
}

/** Of a list that was read with one more than the limit. */
export function pageOf<Item, Key>(
  found: readonly Item[],
  limit: number,
  keyOf: (item: Item) => Key,
): { items: Item[]; next: Key | null } {
  const last = found[limit - 1];
  return { items: found.slice(0, limit), next: found.length > limit && last ? keyOf(last) : null };
}
