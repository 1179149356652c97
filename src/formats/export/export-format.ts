import type { ScalarType } from '../../platform/value-type.js';

/** Values as PostgreSQL writes them, with ISO dates: `t`, `2026-03-31 17:05:00.5+00`. */
export type TextRow = readonly (string | null)[];

export interface ExportAttribute {
  readonly name: string;
  readonly type: ScalarType;
}

export interface ExportSettings {
  /** In which datetimes are written. UTC if absent. */
  readonly timeZone?: string;
  /** The table's name, for a format that has a place for it. */
  readonly title?: string;
}

export type TableWriter = (
  attributes: readonly ExportAttribute[],
  batches: AsyncIterable<readonly TextRow[]>,
  settings?: ExportSettings,
) => AsyncIterable<string | Buffer>;

export type ValueWriter = (value: string) => string;

export function truthWord(value: string): string {
  return value === 't' ? 'true' : 'false';
}
