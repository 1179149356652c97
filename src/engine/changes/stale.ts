import type { Database, TextRow } from '../../platform/database/database.js';
import { isText } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';
import { readableAttributes } from '../model.js';
import { readHistory, withAllVersions } from '../reading/history.js';
import { readVersions, type StoredRecord } from '../reading/versions.js';
import { pin } from '../storage/pin.js';
import { auditAttributesOf } from './audit-attributes.js';
import { stampOf, type Change, type Objection, type Seen } from './change.js';
import { wordValue, type Editing } from './draft.js';

type Amending = Extract<Change, Seen>;

/** Each takes a few queries to explain. */
const MOST_EXPLAINED = 100;

export function isStale(
  editing: Pick<Editing, 'table' | 'attributes'>,
  { stamp }: Seen,
  found: StoredRecord | undefined,
): boolean {
  return !found || (stamp !== undefined && stamp !== seenOf(editing, found).stamp);
}

export function seenOf(
  { table, attributes }: Pick<Editing, 'table' | 'attributes'>,
  { version, values, uid }: StoredRecord,
): Seen {
  return { version, stamp: stampOf(readableAttributes(table).length > attributes.length ? [...values, uid] : values) };
}

/** Says what became of each record since it was seen, with the value that it now has beside the one that was typed. */
export async function explainStale(
  db: Database,
  editing: Editing,
  stale: readonly { index: number; change: Amending }[],
): Promise<Objection[]> {
  const { table, attributes, pinned } = editing;
  const everything = await withAllVersions(db, await pin(db, table.id, 'all'));
  const objections: Objection[] = [];
  for (const { index, change } of stale.slice(0, MOST_EXPLAINED)) {
    const { version } = change;
    // It may have been rolled back.
    const ever = { ...everything, versions: '{}', hiddenIds: [], firstVersion: version, lastVersion: version };
    const seen = (await readVersions(db, ever, attributes, [version])).get(version);
    const [newest] = seen ? await readHistory(db, everything, attributes, Number(seen.uid), { size: 1 }) : [];
    const current = newest && (await readVersions(db, pinned, attributes, [newest.version])).get(newest.version);
    const who = newest?.overwritten?.actorName ?? newest?.actorName;
    if (!seen || !current) {
      const message = newest?.isMarker
        ? `${who} has deleted this record meanwhile.`
        : 'This record has been deleted, replaced or rolled back meanwhile.';
      objections.push({ index, attributeId: null, message });
      continue;
    }
    const cause = current.version < seen.version ? 'A rollback' : who;
    const each = differences(editing, change, seen.values, current.values);
    objections.push(
      ...(each.length > 0 ? each : [{ attributeId: null, text: 'Look at it again.' }]).map(({ attributeId, text }) => ({
        index,
        attributeId,
        message: `${cause} has changed this record meanwhile. ${text}`,
        current: seenOf(editing, current),
      })),
    );
  }
  return objections;
}

function differences(
  editing: Editing,
  change: Amending,
  seen: TextRow,
  current: TextRow,
): { attributeId: number; text: string }[] {
  const audited = auditAttributesOf(editing.table);
  return editing.attributes.flatMap((attribute, at) => {
    const typed = change.action === 'update' ? change.values.get(attribute.id) : undefined;
    if (typed === undefined && (seen[at] === current[at] || audited.has(attribute))) return [];
    const theirs = `${attribute.name} is now ${wordValue(editing, attribute, current[at])}`;
    const yours =
      typed === undefined
        ? `you saw ${wordValue(editing, attribute, seen[at])}`
        : `yours is ${typed === null ? 'empty' : isText(attribute.type) ? quoted(typed) : typed}`;
    return { attributeId: attribute.id, text: `${theirs}; ${yours}.` };
  });
}
