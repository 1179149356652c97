import type { Database } from '../../platform/database/database.js';
import type { Table } from '../model.js';
import { discardReplaced } from '../storage/discard.js';
import { segmentsOf, type Segment } from '../storage/segment.js';
import { shapeOf, type Shape } from '../storage/shape.js';
import type { StoredTable } from '../storage/stored-table.js';
import { agreedLosses } from './consent.js';
import { needsConverting } from './conversion.js';
import { convertKeptNotes } from './kept-notes.js';
import { useSystemTimeZone } from './losses.js';
import { finishRestoring, followAmendments, keepOldValues, type OldValues } from './old-values.js';
import { rewriteSegment, valueAfter, type Retyping } from './rewrite-segment.js';

export interface Converted {
  /** The attributes whose values may now be others. */
  readonly attributeIds: readonly number[];
  /** The new segments, which have no indexes yet. */
  readonly segmentIds: readonly number[];
}

/**
 * Gives every stored value its attribute's new type, keeping those that were agreed to be lost in temporary tables, and
 * puts `old` values back. It keeps no reader out. `renewShared` has the shared segment copied whatever changes.
 */
export async function convertValues(
  db: Database,
  table: Table,
  stored: StoredTable,
  { old, renewShared }: { old?: OldValues; renewShared: boolean },
): Promise<Converted> {
  const after = shapeOf(table);
  const losses = await agreedLosses(db, table, stored);
  const changes = stored.shape.columns.map((from) => ({
    from,
    to: after.columns.find(({ id }) => id === from.id),
    loss: losses.find(({ objectId }) => objectId === from.id),
  }));
  const retypings = changes.flatMap(({ from, to, loss }): Retyping[] =>
    to && (loss || needsConverting(from, to)) ? [{ from, to }] : [],
  );
  const attributeIds = [...retypings.map(({ from }) => from.id), ...(old ? [old.objectId] : [])];
  if (attributeIds.length === 0 && losses.length === 0 && !renewShared) return { attributeIds, segmentIds: [] };

  await useSystemTimeZone(db);
  const segments = await segmentsOf(db, table.id);
  for (const { to, loss } of changes) if (loss) await keepOldValues(db, stored, segments, { loss, to });
  const shared = segments.find(({ own }) => !own) as Segment;
  if (old) await followAmendments(db, stored, old, valueAfter(shared, retypings, old.objectId, old.column));

  const outdated = segments.filter(
    (segment) =>
      old !== undefined ||
      (renewShared && !segment.own) ||
      attributeIds.some((id) => segment.attributeIds.includes(id)),
  );
  const segmentIds: number[] = [];
  for (const segment of outdated)
    segmentIds.push(await rewriteSegment(db, withoutDeleted(segment, after), retypings, old));
  await discardReplaced(
    db,
    outdated.map(({ id }) => id),
  );

  for (const { from, to, loss } of changes)
    if (loss || (to && attributeIds.includes(from.id))) await convertKeptNotes(db, table.id, from, to);
  if (old) await finishRestoring(db, table, old);
  return { attributeIds, segmentIds };
}

function withoutDeleted(segment: Segment, { columns }: Shape): Segment {
  return { ...segment, attributeIds: segment.attributeIds.filter((id) => columns.some((stored) => stored.id === id)) };
}
