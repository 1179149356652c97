import { In, IsNull, Not } from 'typeorm';
import { clockOf, readMoment } from '../engine/as-of/moment.js';
import type { Comparison } from '../engine/compare/comparison.js';
import { readableAttributes, type Model, type Table } from '../engine/model.js';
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
  const recordsets = await offered(context, table, state);
  const clockAt = async (text: string): Promise<string | undefined> => {
    try {
      return clockOf(system, (await readMoment(context.db, system, text)).instant);
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  };
  const ends = ENDS.map(async (end) => {
    const given = state[end.name] ?? '';
    const isMoment = !/^(\d{0,9}|now)$/.test(given);
    const options = recordsets.map(({ id, kind, fileName, fromDate, toDate, completedAt, status }) => {
      const when = clockOf(system, stored(fromDate < toDate ? fromDate : (completedAt ?? toDate))).replace('T', ' ');
      const words = [
        fileName ?? kind,
        fromDate < toDate ? `from ${when}` : when,
        status.label !== 'Complete' && status.label,
      ];
      return { value: String(id), label: `${id}: ${words.filter(Boolean).join(', ')}` };
    });
    return {
      ...end,
      clock: isMoment ? await clockAt(given) : undefined,
      options: [
        { value: '', label: end.automatic },
        { value: 'now', label: 'Now' },
        { value: A_MOMENT, label: 'A moment…' },
        ...options,
      ].map((option) => ({ ...option, selected: option.value === (isMoment ? A_MOMENT : given) })),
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
  const chosenIds = [from, to].filter((text) => /^\d{1,9}$/.test(text ?? '')).map(Number);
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

function stored(time: Date): string {
  return time.toISOString().replace('T', ' ').replace('Z', '+00');
}

function ticked(table: Table, names: readonly string[], none: string): object {
  const keys = new Set(names.map(nameKey));
  const attributes = readableAttributes(table).map(({ name }) => ({ name, checked: keys.has(nameKey(name)) }));
  const chosen = attributes.filter(({ checked }) => checked).map(({ name }) => name);
  return { attributes, summary: chosen.join(', ') || none };
}
