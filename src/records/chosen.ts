import { readSeen } from '../changes/posted-save.js';
import type { Seen } from '../engine/changes/change.js';
import type { Reading } from '../engine/reading/reading.js';
import { versionScans } from '../engine/reading/versions.js';
import { join, sql, type Sql } from '../platform/sql.js';
import { textParameter } from '../platform/web/parameters.js';

/** The records that someone has ticked on a screen. */
export interface Chosen {
  readonly address: string;
  /** All that pass the screen's filters, apart from the `seen`. Otherwise it is just those. */
  readonly all: boolean;
  readonly seen: readonly Seen[];
}

/** From the fields of `#grid-selection`. */
export function readChosen(body: unknown): Chosen {
  const fields = (body ?? {}) as Record<string, unknown>;
  const all = fields.all === 'true';
  const seen = [(all ? fields.except : fields.selected) ?? []]
    .flat()
    .map((text) => readSeen(typeof text === 'string' ? text : ''));
  return { address: textParameter(fields, 'screen') ?? '', all, seen };
}

/** As the reading's `records`. A ticked record that has been superseded since, or no longer passes, is not among them. */
export function chosenSql(reading: Reading, { all, seen }: Pick<Chosen, 'all' | 'seen'>): Sql {
  const { records, relation, selection, fields, sortedFields } = reading;
  const versions = seen.map(({ version }) => version);
  if (all) return sql`select * from (${records}) chosen where _version <> all (${`{${versions.join(',')}}`}::bigint[])`;
  const scans = versionScans(selection.pinned, selection.attributes, versions);
  if (scans.length === 0) return sql`select * from (${records}) chosen where false`;
  return relation.records([...fields, ...sortedFields], join(scans, sql` union all `));
}
