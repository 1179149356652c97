import type { Collector } from '../../engine/collecting/collector.js';
import { previewTable, type Preview } from '../../formats/preview-table.js';
import type { FileAttribute, ReadRequest } from '../../formats/table-reader.js';
import type { UserError } from '../../platform/user-error.js';

/** What a collector's source holds, as far as a look at its start tells. */
export interface Seen {
  /** Where the records are from, in a sentence. */
  readonly origin: string;
  /** The attributes that they suggest. None where a problem stopped the look. */
  readonly columns: readonly FileAttribute[];
  readonly rows: readonly (readonly (string | null)[])[];
  readonly notes: readonly string[];
  /** What would fail a run. */
  readonly problem?: UserError;
  /** A File Collector's first files. */
  readonly files?: { readonly first: readonly SeenFile[]; readonly count: number };
}

export interface SeenFile {
  readonly path: string;
  readonly size: number;
  readonly modifiedAt: Date;
  readonly isNew: boolean;
}

/** Reads a file or a reply as the collector's attributes would have it, and as it would be without them. */
export async function seenIn(collector: Collector, request: ReadRequest): Promise<Omit<Seen, 'origin'>> {
  const bare = await previewTable({ ...request, attributes: undefined });
  const declared = collector.attributes.length > 0 ? await previewTable(request) : undefined;
  const shown = declared && !declared.problem && bare.problem ? declared : bare;
  return {
    columns: columnsOf(shown),
    rows: shown.columns.every(({ type }) => type) ? shown.rows.map(({ cells }) => cells.map(({ text }) => text)) : [],
    notes: [...(declared ?? bare).notes, ...(declared ?? bare).warnings],
    problem: (declared ?? bare).problem,
  };
}

function columnsOf({ columns }: Preview): FileAttribute[] {
  const typed = columns.flatMap(({ target, type }) => (type ? { name: target, type, typeInferred: true } : []));
  return typed.length === columns.length ? typed : [];
}
