import type { Field } from '../engine/reading/fields.js';
import type { Bar, Profile } from '../engine/reading/profile.js';
import type { Reading } from '../engine/reading/reading.js';
import type { ExactCondition } from '../engine/reading/screen.js';
import { isTime, showing } from '../engine/reading/shown.js';
import { gridAddress, screenPath, type GridState } from './grid-state.js';

const LONGEST_SHOWN = 200;

/** What `records/profile` shows. */
export function profileView(reading: Reading, state: GridState, field: Field, profile: Profile): object {
  const { system } = reading.model;
  const show = showing(field.type, system, field.format);
  const showEnd = showing(isTime(field.type) ? { type: 'date' } : { type: 'float' }, system);
  const brief = (value: string | null): string | null =>
    value === '' ? '""' : value && show(value).slice(0, LONGEST_SHOWN);
  const narrowedBy = (conditions: readonly ExactCondition[]): string =>
    gridAddress(screenPath(reading.screen), {
      ...state,
      page: undefined,
      conditions: [...(state.conditions ?? []), ...conditions],
    });
  const label = ({ value, until, name }: Bar): string | null =>
    until === undefined ? (name ?? brief(value)) : `${showEnd(value)} to under ${showEnd(until)}`;
  return {
    ...profile,
    label: field.label,
    noun: reading.grouped ? 'Groups' : 'Records',
    least: brief(profile.least),
    greatest: brief(profile.greatest),
    nullsAddress: profile.nulls > 0 && narrowedBy([{ key: field.key, comparator: 'isNull', values: [] }]),
    tallest: Math.max(1, ...profile.bars.map(({ count }) => count)),
    isPartial: !profile.hasSpans && profile.distinct > profile.bars.length,
    bars: profile.bars.map((bar) => ({
      label: label(bar),
      count: bar.count,
      address: narrowedBy(bar.conditions),
    })),
  };
}
