import { z } from 'zod';
import { AUDIT_KINDS, searchAudit, type FoundEntry } from '../../audit/search.js';
import type { AuditKind } from '../../platform/audit/audit-entry.entity.js';
import { NotFoundError } from '../../platform/user-error.js';
import { operation } from '../operation.js';
import { DAY, LIMIT, NEXT, numberIn, pageOf, text, TIME } from '../schemas.js';

const CHANGES_LISTED = 100;

const KIND = z.enum(Object.keys(AUDIT_KINDS) as AuditKind[]);

export const FIELD_CHANGE = z.object({ label: z.string(), from: z.string(), to: z.string() });

const ENTRY = z
  .object({
    ...{ id: z.int(), time: TIME, kind: KIND, by: z.string(), objectType: z.string(), object: z.string() },
    summary: z.string(),
    changes: z.array(FIELD_CHANGE),
    moreChanges: z.int().describe(`A list gives an entry's first ${CHANGES_LISTED} changes, and counts the rest here.`),
  })
  .meta({ id: 'AuditEntry' });

export const AUDIT = [
  operation({
    id: 'searchAudit',
    method: 'GET',
    path: '/audit',
    needs: 'design',
    summary: 'Search the audit, newest first',
    description: 'Only an Administrator sees accounts, sign-ins and what only they may change.',
    query: z.strictObject({
      user: text("Part of a user's name."),
      object: text("Part of an object's name."),
      kind: KIND.optional(),
      from: DAY.optional().describe("The first day, in the system's time zone."),
      to: DAY.optional().describe('The last day.'),
      before: z.int().min(1).optional().describe('The "next" of the page before.'),
      limit: LIMIT,
    }),
    reply: z.object({ entries: z.array(ENTRY), next: NEXT }),
    async perform({ context, query: { limit, before, ...search } }) {
      const limits = { entries: limit + 1, changes: CHANGES_LISTED };
      const found = await searchAudit(context, { ...search, before: before?.toString() }, limits);
      const { items, next } = pageOf(found, limit, ({ id }) => Number(id));
      return { entries: items.map(entryReply), next };
    },
  }),
  operation({
    id: 'getAuditEntry',
    method: 'GET',
    path: '/audit/:id',
    needs: 'design',
    summary: 'Read an entry with all its changes',
    reply: ENTRY,
    async perform(call) {
      const entry = String(numberIn(call, 'id'));
      const [found] = await searchAudit(call.context, { entry }, { entries: 1 });
      if (!found) throw new NotFoundError(`The audit has no entry ${entry} that you may see.`);
      return entryReply(found);
    },
  }),
];

function entryReply({ id, time, kind, actorName, objectType, objectName, ...entry }: FoundEntry): object {
  return {
    ...{ id: Number(id), time, kind, by: actorName, objectType, object: objectName, summary: entry.summary },
    changes: entry.changes.map(({ label, from, to }) => ({ label, from, to })),
    moreChanges: entry.moreChanges,
  };
}
