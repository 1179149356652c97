import { z } from 'zod';
import { tableOf, type Model } from '../../engine/model.js';
import { listRecordsets } from '../../engine/recordsets/list.js';
import type { Choice, TableChoice } from '../../engine/rollback/choice.js';
import { inForce, type Member } from '../../engine/rollback/member.js';
import type { TableOutcome } from '../../engine/rollback/outcome.js';
import { previewRestore, restore } from '../../engine/rollback/restore.js';
import { previewRollback, rollBack } from '../../engine/rollback/rollback.js';
import { ModelService } from '../../model/model.service.js';
import { recordsetAsJson } from '../../recordsets/as-json.js';
import { once } from '../once.js';
import { operation, type Call } from '../operation.js';
import { BEFORE, flag, ID, idIn, LIMIT, NEXT, pageOf, text, TIME } from '../schemas.js';

const RECORDSET = z
  .object({
    id: z.int(),
    run: z.int().nullable(),
    kind: z.enum(['run', 'import', 'manual']),
    status: z.enum(['complete', 'incomplete', 'rolledBack']),
    records: z.int(),
    ...{ fromDate: TIME, toDate: TIME, by: z.string(), file: z.string().nullable(), note: z.string().nullable() },
    outOfDate: z.string().nullable().describe('Why it is out of date, if it is.'),
    replacedBy: z.int().nullable(),
    deletedRecords: z.int(),
    deletedAt: TIME.nullable(),
  })
  .meta({ id: 'Recordset' });

const MEMBER = z.object({ table: z.string(), id: z.int(), kind: z.string(), records: z.int() });

const OUTCOME = {
  dryRun: z.boolean(),
  tables: z.array(z.object({ table: z.string(), recordsBefore: z.int(), recordsAfter: z.int() })),
  digest: z.string().describe('Stands for all that this shows.'),
};

const ROLLBACK = z
  .object({
    ...OUTCOME,
    removed: z.array(MEMBER.extend({ cause: z.enum(['chosen', 'parent', 'save', 'downstream']) })),
    revived: z.array(MEMBER).describe('What comes back in place of a rebuilt recordset.'),
    outdated: z.array(MEMBER).describe('What was built from the removed recordsets, and stays.'),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'Rollback' });

const PREVIEWING = z.strictObject({
  dryRun: flag('Says what would happen, and changes nothing.'),
  previewed: text("A dry run's digest. If the outcome would now differ, nothing is done."),
});

const DOWNSTREAM = { downstream: flag('Also rolls back what was built from them.') };

const WHICH = {
  last: ID.optional().describe('The last so many recordsets.'),
  toRun: ID.optional().describe('Back to and including this run.'),
  after: text('Those with a From Date after this date or time.'),
  all: z.literal(true).optional().describe('Every recordset.'),
  recordset: ID.optional().describe('Just this one.'),
  revertTo: ID.optional().describe('All that are later than this one.'),
};

const ONE_CHOICE = `one of: ${Object.keys(WHICH).join(', ')}.`;

export const HISTORY = [
  operation({
    id: 'listRecordsets',
    method: 'GET',
    path: '/tables/:table/recordsets',
    needs: 'view',
    summary: "List a table's recordsets, newest first",
    query: z.strictObject({
      before: BEFORE,
      limit: LIMIT,
      deleted: flag('Adds those whose records have been deleted.'),
    }),
    reply: z.object({ recordsets: z.array(RECORDSET), next: NEXT }),
    async perform(call) {
      const [{ table }, { before, limit, deleted }] = [await call.table(), call.query];
      const found = await listRecordsets(call.context, table.id, { beforeId: before, limit: limit + 1, deleted });
      const { items, next } = pageOf(found, limit, ({ id }) => id);
      return { recordsets: items.map(recordsetAsJson), next };
    },
  }),
  operation({
    id: 'rollBackTable',
    method: 'POST',
    path: '/tables/:table/rollback',
    needs: 'design',
    summary: "Roll back some of a table's recordsets",
    description: `Give ${ONE_CHOICE}`,
    query: PREVIEWING,
    body: z
      .strictObject({ ...WHICH, ...DOWNSTREAM })
      .refine((body) => Object.keys(WHICH).filter((key) => key in body).length === 1, `must have just ${ONE_CHOICE}`),
    reply: ROLLBACK,
    repeatable: true,
    async perform(call) {
      const [{ model, table }, { downstream, ...which }] = [await call.table(), call.body];
      return rollback(call, model, { ...(which as TableChoice), tableId: table.id }, downstream);
    },
  }),
  operation({
    id: 'rollBackRun',
    method: 'POST',
    path: '/activities/:id/rollback',
    needs: 'design',
    summary: 'Roll back a whole run, in every table that it wrote',
    query: PREVIEWING,
    body: z.strictObject(DOWNSTREAM),
    reply: ROLLBACK,
    repeatable: true,
    async perform(call) {
      const model = await call.services.get(ModelService).current(call.context);
      return rollback(call, model, { run: idIn(call) }, call.body.downstream);
    },
  }),
  operation({
    id: 'restoreTable',
    method: 'POST',
    path: '/tables/:table/restore',
    needs: 'design',
    summary: 'Undo the latest rollback that touched a table',
    query: PREVIEWING,
    reply: z.object({
      ...OUTCOME,
      restored: z.array(MEMBER),
      swappedOut: z.array(MEMBER).describe('What gives way to its rebuilt recordset again.'),
    }),
    repeatable: true,
    async perform(call) {
      const [{ model, table }, { dryRun = false, previewed }] = [await call.table(), call.query];
      return once(call, async (context) => {
        const plan = await (dryRun
          ? previewRestore(context, model, table)
          : restore(context, model, table, { previewed }));
        const listed = memberIn(model);
        return {
          ...outcomeOf(plan, dryRun),
          restored: plan.restored.map(listed),
          swappedOut: plan.swappedOut.map(listed),
        };
      });
    },
  }),
];

function rollback(
  call: Call<z.output<typeof PREVIEWING>>,
  model: Model,
  choice: Choice,
  downstream = false,
): Promise<object> {
  const { dryRun = false, previewed } = call.query;
  return once(call, async (context) => {
    const plan = await (dryRun ? previewRollback : rollBack)(context, model, choice, { downstream, previewed });
    const listed = memberIn(model);
    return {
      ...outcomeOf(plan, dryRun),
      removed: plan.removed.map((each) => ({ ...listed(each), cause: each.cause })),
      ...{ revived: plan.revived.map(listed), outdated: inForce(plan.outdated).map(listed), warnings: plan.warnings },
    };
  });
}

function memberIn(model: Model): (member: Member) => z.output<typeof MEMBER> {
  return ({ tableId, id, kind, records }) => ({ table: tableOf(model, tableId).name, id, kind, records });
}

function outcomeOf({ tables, digest }: { tables: readonly TableOutcome[]; digest: string }, dryRun: boolean): object {
  const counts = tables.map(({ table, recordsBefore, recordsAfter }) => ({
    table: table.name,
    recordsBefore,
    recordsAfter,
  }));
  return { dryRun, tables: counts, digest };
}
