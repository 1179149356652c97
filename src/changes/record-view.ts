import { auditAttributesOf } from '../engine/changes/audit-attributes.js';
import { UID } from '../engine/model.js';
import type { HistoryEntry } from '../engine/reading/history.js';
import { shown } from '../engine/reading/shown.js';
import { ownFile } from '../files/file-fields.js';
import type { Definitions } from '../model/definitions.js';
import type { Actor } from '../platform/context.js';
import { summaryOf } from '../records/table-summary.js';
import { editingView } from './editing-view.js';
import { fieldView, refusalOf, type Attempt } from './field-view.js';
import { writeSeen } from './posted-save.js';
import { VERSIONS_SHOWN, type OpenRecord } from './record.service.js';

/** What `changes/record` shows: the form, and a page of the History. */
export function recordView(record: OpenRecord, actor: Actor, isPaged: boolean, attempt?: Attempt): object {
  const { model, table, uid, attributes, current, range, versions } = record;
  const { timeZone } = model.system;
  const address = `/tables/${table.id}/records/${uid}`;
  const editing = editingView(model, table, actor, attributes);
  const canChange = editing !== null && !editing.needsAuditing;
  const key = attributes.flatMap((each, at) =>
    each.primaryKey ? (shown(each, current.values[at], timeZone) ?? []) : [],
  );
  const fields = attributes.map((attribute, at) => {
    const [column, stored] = [editing?.columns[at], shown(attribute, current.values[at], timeZone)];
    const isEditable = canChange && range !== null && !column?.fixed;
    return fieldView({ model: model as Definitions, actor }, { attribute, column, stored, isEditable }, attempt);
  });
  return {
    ...{ address, range, fields, current, table: summaryOf(table), seen: writeSeen(record.seen), note: attempt?.note },
    name: key.length > 0 ? key.join(', ') : `Record ${uid}`,
    isEditable: canChange && range !== null,
    canSave: fields.some(({ isEditable }) => isEditable),
    canDelete: canChange && range !== null && editing.deletesRecords,
    file: range && ownFile(table, uid),
    canAdd: canChange && editing.addsRecords,
    needsAuditing: editing?.needsAuditing,
    isEarlier: range === 'all' && table.defaultDataRange !== 'all',
    isStale: attempt?.objections.some((objection) => objection.current),
    refusal: refusalOf(attempt),
    versions: versions.slice(0, VERSIONS_SHOWN).map((entry, at) => ({
      ...entry,
      ...versionView(record, entry, versions[at + 1]),
      isCurrent: range !== null && entry.version === current.version,
      canRestore: canChange && !entry.isMarker && (range ? entry.version !== current.version : editing.deletesRecords),
    })),
    // A UID is the number of its record's first version.
    lacksEarlier: versions.length <= VERSIONS_SHOWN && versions.at(-1)?.version !== uid,
    newest: isPaged && address,
    older: versions.length > VERSIONS_SHOWN && `${address}?before=${versions[VERSIONS_SHOWN - 1]?.version}`,
  };
}

function versionView(
  { model, table, attributes, uid }: OpenRecord,
  entry: HistoryEntry,
  before?: HistoryEntry,
): object {
  const { timeZone } = model.system;
  const unlisted = new Set([UID.id, ...[...auditAttributesOf(table).keys()].map(({ id }) => id)]);
  const isFirst = !before || before.isMarker;
  const differences = attributes.flatMap((attribute, at) => {
    const [from, to] = [isFirst ? null : before.values[at], entry.values[at]].map((value) =>
      shown(attribute, value, timeZone),
    );
    return from === to || unlisted.has(attribute.id)
      ? []
      : { name: attribute.name, from: { text: from }, to: { text: to } };
  });
  const isInsert = before ? before.isMarker : entry.version === uid;
  const byHand = isInsert ? { label: 'Inserted', tone: 'success' } : { label: 'Updated', tone: 'info' };
  const badge = entry.isMarker
    ? { label: 'Deleted', tone: 'error' }
    : { manual: byHand, import: { label: 'Imported' }, run: { label: 'Computed' } }[entry.kind];
  return { badge, differences, isFirst };
}
