import { z } from 'zod';
import { ChangesService, valuesOf, type NamedChange } from '../../changes/changes.service.js';
import { readSeen } from '../../changes/posted-save.js';
import { RecordService } from '../../changes/record.service.js';
import { ChangesRefusedError, type Change, type Saved, type Seen, type Values } from '../../engine/changes/change.js';
import { readableAttributes, type Table } from '../../engine/model.js';
import { readRows } from '../../engine/reading/page.js';
import type { Context } from '../../platform/context.js';
import { atField } from '../../platform/field-error.js';
import { ScreensService } from '../../records/screens.service.js';
import { RANGE } from '../choices.js';
import { ApiError, fieldAt } from '../errors.js';
import { once } from '../once.js';
import { operation, type Call } from '../operation.js';
import { RECORD, recordJson } from '../record-json.js';
import { MATCH, NOTE, pairsOf, SAVED, savedReply, VALUES, VERSION } from '../schemas.js';
import { openRecord } from './records.js';

const CHANGE = z.discriminatedUnion(
  'action',
  [
    z.strictObject({ action: z.literal('insert'), values: VALUES }),
    z.strictObject({ action: z.literal('update'), version: VERSION, values: VALUES }),
    z.strictObject({ action: z.literal('delete'), version: VERSION }),
  ],
  { error: 'must be a change whose action is insert, update or delete.' },
);

const UNGUARDED =
  'It changes them as they are at that moment, whoever has changed them before. To match none is refused.';

export const CHANGES = [
  operation({
    id: 'saveChanges',
    method: 'POST',
    path: '/tables/:table/changes',
    needs: 'edit',
    summary: 'Insert, update and delete records as one manual change',
    description: 'All of it is saved, or none. An update leaves alone the attributes that it does not name.',
    body: z.strictObject({ changes: z.array(CHANGE), note: NOTE, range: RANGE }),
    reply: SAVED,
    repeatable: true,
    async perform(call) {
      const [{ model, table }, { note, range }] = [await call.table(), call.body];
      const changes = call.body.changes.map((change, at): Change => {
        if (change.action === 'delete') return { action: 'delete', ...readSeen(change.version) };
        const values = valuesAt(`changes[${at}].values`, table, change.values);
        return change.action === 'insert'
          ? { action: 'insert', values }
          : { action: 'update', values, ...readSeen(change.version) };
      });
      const saved = await saving(call, table, (service, context) =>
        service.saveTable(context, { tableId: table.id, range, changes }, note),
      );
      return savedReply(model, saved);
    },
  }),
  operation({
    id: 'insertRecord',
    method: 'POST',
    path: '/tables/:table/records',
    needs: 'edit',
    summary: 'Insert a record',
    body: z.strictObject({ values: VALUES, note: NOTE }),
    reply: RECORD,
    statuses: [[201, 'The record, with its defaults and generated values.']],
    repeatable: true,
    async perform(call) {
      const [{ table }, { services, context, body }] = [await call.table(), call];
      const [tableId, values] = [table.id, valuesAt('values', table, body.values)];
      const { recordsetId } = await saving(call, table, (service, inner) =>
        service.saveTable(inner, { tableId, changes: [{ action: 'insert', values }] }, body.note),
      );
      const range = { recordsetId: recordsetId ?? 0 };
      const { rows } = await readRows(await services.get(ScreensService).open(context, { tableId }, { range }));
      if (!rows[0])
        throw new ApiError('notFound', 'The record was inserted, and has since been rolled back or deleted.');
      return recordJson(await services.get(RecordService).open(context, tableId, Number(rows[0].uid)));
    },
  }),
  operation({
    id: 'updateRecord',
    method: 'PATCH',
    path: '/tables/:table/records/:uid',
    needs: 'edit',
    summary: 'Update a record',
    body: z.strictObject({ version: VERSION, values: VALUES, note: NOTE }),
    reply: RECORD,
    repeatable: true,
    async perform(call) {
      const [{ table }, { version, values, note }] = [await call.table(), call.body];
      await amend(
        call,
        table,
        { action: 'update', values: valuesAt('values', table, values), ...readSeen(version) },
        note,
      );
      return recordJson(await openRecord(call));
    },
  }),
  operation({
    id: 'deleteRecord',
    method: 'DELETE',
    path: '/tables/:table/records/:uid',
    needs: 'edit',
    summary: 'Delete a record',
    query: z.strictObject({ version: VERSION, note: NOTE }),
    reply: SAVED,
    repeatable: true,
    async perform(call) {
      const [{ model, table }, { version, note }] = [await call.table(), call.query];
      return savedReply(model, await amend(call, table, { action: 'delete', ...readSeen(version) }, note));
    },
  }),
  operation({
    id: 'updateMatching',
    method: 'PATCH',
    path: '/tables/:table/records',
    needs: 'edit',
    summary: 'Update the records that have some values',
    description: UNGUARDED,
    body: z.strictObject({ match: MATCH, values: VALUES, note: NOTE }),
    reply: SAVED,
    repeatable: true,
    perform: (call) => changeMatching(call, 'update', call.body),
  }),
  operation({
    id: 'deleteMatching',
    method: 'DELETE',
    path: '/tables/:table/records',
    needs: 'edit',
    summary: 'Delete the records that have some values',
    description: UNGUARDED,
    query: z.strictObject({ match: MATCH, note: NOTE }),
    reply: SAVED,
    repeatable: true,
    perform: (call) => changeMatching(call, 'delete', call.query),
  }),
];

type Given = z.output<typeof VALUES>;

function valuesAt(field: string, table: Table, given: Given | undefined): Values {
  return atField(field, () => valuesOf(table, pairsOf(given)));
}

async function changeMatching(
  call: Call,
  action: NamedChange['action'],
  { match, values, note }: { match: Given; values?: Given; note?: string },
): Promise<object> {
  const { model, table } = await call.table();
  valuesAt('match', table, match);
  valuesAt('values', table, values);
  const change = { action, where: pairsOf(match), set: pairsOf(values), note };
  return savedReply(model, await saving(call, table, (service, context) => service.change(context, table.id, change)));
}

/** A version alone names a record, so it must be one of this record's. */
function amend(call: Call, table: Table, change: Change & Seen, note?: string): Promise<Saved> {
  return saving(call, table, async (service, context) => {
    const { range, current, versions } = await openRecord({ ...call, context });
    if (![current, ...versions].some(({ version }) => version === change.version))
      throw ApiError.at('conflict', 'version', 'That is not the version that this record has. Read it again.');
    return service.saveTable(context, { tableId: table.id, range: range ?? undefined, changes: [change] }, note);
  });
}

/** Puts each of the engine's objections down to its field. */
async function saving(
  call: Call,
  table: Table,
  save: (service: ChangesService, context: Context) => Promise<Saved>,
): Promise<Saved> {
  try {
    return await once(call, (context) => save(call.services.get(ChangesService), context));
  } catch (error) {
    if (!(error instanceof ChangesRefusedError)) throw error;
    const isList = Object.hasOwn(call.body ?? {}, 'changes');
    const problems = error.objections.map(({ index, attributeId, isStale, message }, at) => {
      const attribute = readableAttributes(table).find(({ id }) => id === attributeId);
      const inner = isStale ? ['version'] : attribute ? ['values', attribute.name] : [];
      return {
        field: fieldAt([...(isList ? ['changes', index] : []), ...inner]),
        message: error.details[at] ?? message,
      };
    });
    throw new ApiError(
      error.objections.some(({ isStale }) => isStale) ? 'conflict' : 'refused',
      error.message,
      problems,
    );
  }
}
