import type { Request } from 'express';
import { z } from 'zod';
import type { Change, Seen, TableChanges, Values } from '../engine/changes/change.js';
import { UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';

const NOT_UNDERSTOOD = 'Millrace could not understand the changes. Reload the page and try again.';
export const SEEN_TEXT = /^(\d{1,15})(?:\.(\d{1,10}))?$/;

/** How a page names the record that it shows. */
export function writeSeen({ version, stamp }: Seen): string {
  return stamp === undefined ? String(version) : `${version}.${stamp}`;
}

export function readSeen(text: string): Seen {
  const [, version, stamp] = SEEN_TEXT.exec(text) ?? [];
  if (version === undefined) throw new UserError(NOT_UNDERSTOOD);
  return { version: Number(version), stamp: stamp === undefined ? undefined : Number(stamp) };
}

const VALUES = z.record(z.string().regex(/^\d{1,9}$/), z.string());

const SAVE = z.object({
  range: z.enum(['latest', 'all']).optional(),
  note: z.string().optional(),
  changes: z.array(
    z.discriminatedUnion('action', [
      z.object({ action: z.literal('insert'), values: VALUES }),
      z.object({ action: z.literal('update'), seen: z.string(), values: VALUES }),
      z.object({ action: z.literal('delete'), seen: z.string() }),
    ]),
  ),
});

/** What the grid posts: typed text by attribute id, with empty text for null. */
export function readSave(body: unknown): Pick<TableChanges, 'range'> & { changes: Change[]; note?: string } {
  const { data } = SAVE.safeParse(body);
  if (!data) throw new UserError(NOT_UNDERSTOOD);
  const changes = data.changes.map((change): Change => {
    if (change.action === 'delete') return { action: 'delete', ...readSeen(change.seen) };
    const values = new Map(Object.entries(change.values).map(([id, text]) => [Number(id), text || null]));
    return change.action === 'insert'
      ? { action: 'insert', values }
      : { action: 'update', values, ...readSeen(change.seen) };
  });
  return { ...data, changes };
}

/** Only the fields that differ from what the form first showed. A browser changes line endings, which is no edit. */
export function typedValues(request: Request): Values {
  const text = (name: string): string => formField(request, name).replace(/\r\n?/g, '\n');
  const ids = Object.keys((request.body as object | undefined) ?? {}).flatMap(
    (name) => /^value\.(\d{1,9})$/.exec(name)?.[1] ?? [],
  );
  return new Map(
    ids
      .filter((id) => text(`value.${id}`) !== text(`stored.${id}`))
      .map((id) => [Number(id), text(`value.${id}`) || null]),
  );
}
