import { In, IsNull, Not } from 'typeorm';
import { clockOf, momentAt, readMoment, type Moment } from '../engine/as-of/moment.js';
import type { Comparison } from '../engine/compare/comparison.js';
import { RECORDSET_ID } from '../engine/compare/sides.js';
import { readableAttributes, type Model, type SystemSettings, type Table } from '../engine/model.js';
import { listRecordsets } from '../engine/recordsets/list.js';
import { Recordset } from '../engine/recordsets/recordset.entity.js';
import type { Context } from '../platform/context.js';
import { nameKey } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { recordsetView, type RecordsetView } from '../records/recordset-view.js';
import { A_MOMENT, type CompareState } from './compare-state.js';

const MOST_OFFERED = 50;
const ENDS = [
  { name: 'from', label: 'From', automatic: 'Previous' },
  { name: 'to', label: 'To', automatic: 'Latest' },
] as const;

/** What `compare/form` shows. There is no `comparison` where the choices were refused. */
export async function formView(
  context: Context,
  model: Model,
  table: Table,
  state: CompareState,
  comparison?: Comparison,
): Promise<object> {
  const { system } = model;
  const recordsets = (await offered(context, table, state)).map((recordset) => recordsetOption(system, recordset));
  const ends = ENDS.map(async (end) => {
    const given = state[end.name] ?? '';
    const moment = await momentIn(context, system, given);
    const options = [
      { value: '', label: end.automatic },
      { value: 'now', label: 'Now' },
      // The field holds whole seconds, so a moment that has been chosen keeps an option of its own.
      ...(moment ? [{ value: given, label: moment.label }] : []),
      { value: A_MOMENT, label: 'A moment…' },
      ...recordsets,
    ];
    return {
      ...end,
      clock: moment && clockOf(system, moment.instant),
      options: options.map((option) => ({ ...option, selected: option.value === given })),
    };
  });
  const key = state.key?.length ? state.key : (comparison?.key.map(({ name }) => name) ?? []);
  return {
    ends: await Promise.all(ends),
    timeZone: system.timeZone,
    lists: [
      { name: 'key', label: 'Match by', ...ticked(table, key, 'choose') },
      { name: 'ignore', label: 'Ignore', ...ticked(table, state.ignore ?? [], 'nothing') },
    ],
  };
}

/** The newest runs and imports however many manual changes follow them, the newest of any kind, and those that are chosen. */
async function offered(context: Context, table: Table, { from, to }: CompareState): Promise<RecordsetView[]> {
  const chosenIds = [from, to].filter((text) => RECORDSET_ID.test(text ?? '')).map(Number);
  const { manager } = context.db;
  const found = [
    ...(await listRecordsets(context, table.id, { limit: MOST_OFFERED })),
    ...(await manager.find(Recordset, {
      where: { tableId: table.id, orderedAt: Not(IsNull()), status: 'complete', deletedAt: IsNull() },
      order: { orderedAt: 'DESC' },
      take: MOST_OFFERED,
    })),
    ...(await manager.findBy(Recordset, { tableId: table.id, id: In(chosenIds) })),
  ];
  return [...new Map(found.map((each) => [each.id, each])).values()]
    .filter(({ completion }) => completion !== null)
    .sort((a, b) => b.id - a.id)
    .map(recordsetView);
}

async function momentIn({ db }: Context, system: SystemSettings, text: string): Promise<Moment | null> {
  if (RECORDSET_ID.test(text)) return null;
  return readMoment(db, system, text).catch((error: unknown) => {
    if (error instanceof UserError) return null;
    throw error;
  });
}

function recordsetOption(system: SystemSettings, recordset: RecordsetView): { value: string; label: string } {
  const { id, kind, fileName, fromDate, toDate, completedAt, status } = recordset;
  const at = (time: Date): string => momentAt(system, time.toISOString().replace('T', ' ').replace('Z', '+00')).label;
  const when = fromDate < toDate ? `from ${at(fromDate)}` : at(completedAt ?? toDate);
  const words = [fileName ?? kind, when, status.label !== 'Complete' && status.label];
  return { value: String(id), label: `${id}: ${words.filter(Boolean).join(', ')}` };
}

function ticked(table: Table, names: readonly string[], none: string): object {
  const keys = new Set(names.map(nameKey));
  const attributes = readableAttributes(table).map(({ name }) => ({ name, checked: keys.has(nameKey(name)) }));
  const chosen = attributes.filter(({ checked }) => checked).map(({ name }) => name);
  return { attributes, summary: chosen.join(', ') || none };
}
