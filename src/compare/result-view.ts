import type { Cause } from '../engine/compare/causes.js';
import type { Comparison } from '../engine/compare/comparison.js';
import { readDifferences, type Counts } from '../engine/compare/differences.js';
import type { Movement } from '../engine/compare/movements.js';
import { KINDS } from '../engine/compare/statement.js';
import { UID, type Attribute } from '../engine/model.js';
import { PAGE_SIZE } from '../engine/reading/page.js';
import { showing } from '../engine/reading/shown.js';
import { EXPORT_FORMATS } from '../formats/write-table.js';
import { isNumber } from '../platform/value-type.js';
import { EXPORT_FORMAT_NAMES } from '../records/export.js';
import { recordsetView } from '../records/recordset-view.js';
import { compareAddress, type CompareState } from './compare-state.js';
import { KIND_LABELS } from './export-comparison.js';
import { noteOn } from './report.js';

const TONES = { added: 'success', removed: 'error', changed: 'warning' } as const;

/** The number of records comes first. */
export function movementViews(comparison: Comparison, movements: readonly Movement[]): object[] {
  const { model } = comparison;
  const [was, is] = [comparison.before.pinned.records, comparison.after.pinned.records];
  const records = { attribute: { ...UID, name: 'Records' }, before: `${was}`, after: `${is}`, movement: `${is - was}` };
  return [records, ...movements].map(({ attribute: { name, decimalPlaces }, before, after, movement }) => {
    const show = showing({ type: 'decimal', decimalPlaces }, model.system);
    const moved = Number(movement) !== 0;
    const sign = moved && !movement.startsWith('-') ? '+' : '';
    return { name, before: show(before), after: show(after), movement: sign + show(movement), moved };
  });
}

export function causeViews(causes: readonly Cause[]): object[] {
  return causes.flatMap((cause) => {
    const { table, reader, before, after, definitions, ends, isWithheld } = cause;
    const sides = Object.entries({ Before: before, After: after })
      .filter(([, { count }]) => count > 0)
      .map(([label, { count, named }]) => ({
        label,
        recordsets: named.map(recordsetView),
        more: count - named.length,
      }));
    const note = noteOn(cause);
    if (sides.length === 0 && !note) return [];
    const address = reader && ends && compareAddress(table.id, { from: String(ends.from), to: String(ends.to) });
    return { name: table.name, reader: reader?.name, sides, definitions, note, isWithheld, address };
  });
}

/** What `compare/differences` shows: a page of them, with the attributes that changed next to the key. */
export async function differencesView(comparison: Comparison, counts: Counts, state: CompareState): Promise<object> {
  const { model, table, attributes, key, compared } = comparison;
  const kinds = state.show ? [state.show] : KINDS;
  const all = counts.added + counts.removed + counts.changed;
  const total = state.show ? counts[state.show] : all;
  const last = Math.max(0, Math.ceil(total / PAGE_SIZE) - 1) * PAGE_SIZE;
  const offset = Math.min(state.offset ?? 0, last);
  const hasChanged = ({ id }: Attribute): boolean => id in counts.changes;
  const columns = [...key, ...compared.filter(hasChanged), ...compared.filter((each) => !hasChanged(each))].map(
    (attribute) => ({
      ...{ id: attribute.id, name: attribute.name, at: attributes.indexOf(attribute) },
      ...{ isKey: key.includes(attribute), number: isNumber(attribute.type), changes: counts.changes[attribute.id] },
      show: showing(attribute, model.system),
    }),
  );
  const uidAt = attributes.findIndex(({ id }) => id === UID.id);
  const rows = (await readDifferences(comparison, kinds, offset, PAGE_SIZE)).map(
    ({ kind, before, after, changedIds }) => {
      const values = after ?? before ?? [];
      const cells = columns.map(({ id, at, number, show }) => {
        const text = (value: string | null | undefined): object => ({
          isNull: value == null,
          text: value && show(value),
        });
        return { number, now: text(values[at]), was: changedIds.includes(id) && text(before?.[at]) };
      });
      const address = uidAt >= 0 && `/tables/${table.id}/records/${values[uidAt]}`;
      return { kind, label: KIND_LABELS[kind], tone: TONES[kind], address, cells };
    },
  );
  const at = (change: CompareState): string => compareAddress(table.id, { ...state, offset: 0, ...change });
  const [hasPrevious, hasNext] = [offset > 0, offset < last];
  return {
    ...{ columns, rows, total, all, unchanged: counts.unchanged, firstRow: offset + 1, lastRow: offset + rows.length },
    tabs: [undefined, ...KINDS].map((show) => ({
      ...{ id: show ?? 'all', label: show ? KIND_LABELS[show] : 'All', records: show ? counts[show] : all },
      ...{ address: at({ show }), current: show === state.show },
    })),
    pager: [
      { label: 'First page', icon: 'chevrons-left', address: hasPrevious && at({}) },
      {
        label: 'Previous page',
        icon: 'chevron-left',
        address: hasPrevious && at({ offset: Math.max(0, offset - PAGE_SIZE) }),
      },
      { label: 'Next page', icon: 'chevron-right', address: hasNext && at({ offset: offset + PAGE_SIZE }) },
      { label: 'Last page', icon: 'chevrons-right', address: hasNext && at({ offset: last }) },
    ],
  };
}

export function downloadViews({ table }: Comparison, { from, to, key, ignore }: CompareState): object[] {
  return EXPORT_FORMAT_NAMES.map((format) => ({
    label: EXPORT_FORMATS[format].label,
    address: compareAddress(table.id, { from, to, key, ignore, format }, '/download'),
  }));
}
