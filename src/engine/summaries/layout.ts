import type { Field } from '../reading/fields.js';
import type { Reading } from '../reading/reading.js';

export interface Grouping {
  readonly field: Field;
  /** Only so many of its values stand by themselves: the largest, by the first measure. Null is never folded. */
  readonly keeps?: number;
}

/** Which fields go down the side and across the top, and which fill the cells. */
export interface Layout {
  readonly down: readonly Grouping[];
  readonly across: Grouping | null;
  readonly measures: readonly Field[];
}

export const MOST_ROWS = 2000;
export const MOST_COLUMNS = 100;
export const MOST_CELLS = 20_000;

/** As many as there are colours to tell apart. */
const COLOURED = 10;
const BARS = 30;

/** A line's points are never folded, since Other has no place along its axis. */
const KEPT: Readonly<Record<string, { readonly down?: number; readonly across?: number }>> = {
  bar: { down: BARS, across: COLOURED },
  stackedBar: { down: BARS, across: COLOURED },
  line: { across: COLOURED },
  pie: { down: COLOURED },
};

/** Of two or more fields that group, the last goes across. */
export function layoutOf({ fields, screen }: Reading): Layout {
  const kept = KEPT[screen.display];
  const groups = fields.filter(({ aggregate }) => !aggregate);
  const across = groups.length > 1 ? groups.pop() : undefined;
  return {
    down: groups.map((field) => ({ field, keeps: kept?.down })),
    across: across ? { field: across, keeps: kept?.across } : null,
    measures: fields.filter(({ aggregate }) => aggregate),
  };
}
