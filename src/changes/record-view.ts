import { auditAttributesOf } from '../engine/changes/audit-attributes.js';
import { UID } from '../engine/model.js';
import type { HistoryEntry } from '../engine/reading/history.js';
import { shown } from '../engine/reading/shown.js';
import { relatedAddress } from '../relationship/key-fields.js';
import type { ViewDefinition } from '../view/resolve.js';
import { recordAddress } from './addresses.js';
import type { RecordForm } from './record-form.js';
import { VERSIONS_SHOWN, type OpenRecord } from './record.service.js';

/** What `changes/record` shows: the form, and a page of the History. */
export function recordView(record: OpenRecord, form: RecordForm, isPaged: boolean, via?: ViewDefinition): object {
  const { model, table, uid, attributes, current, range, versions } = record;
  const { canChange, deletesRecords } = form;
  const address = recordAddress(table.id, uid, via?.id);
  const key = attributes.flatMap((each, at) =>
    each.primaryKey ? (shown(each, current.values[at], model.system) ?? []) : [],
  );
  return {
    ...{ ...form, address, current },
    restoreAddress: recordAddress(table.id, uid, via?.id, '/restore'),
    newAddress: `/tables/${table.id}/new-record${via?.displayType === 'form' ? `?view=${via.id}` : ''}`,
    name: key.length > 0 ? key.join(', ') : `Record ${uid}`,
    related: range && relatedAddress(model, table, uid),
    isEarlier: range === 'all' && table.defaultDataRange !== 'all',
    versions: versions.slice(0, VERSIONS_SHOWN).map((entry, at) => ({
      ...entry,
      ...versionView(record, entry, versions[at + 1]),
      isCurrent: range !== null && entry.version === current.version,
      canRestore: canChange && !entry.isMarker && (range ? entry.version !== current.version : deletesRecords),
    })),
    // A UID is the number of its record's first version.
    lacksEarlier: versions.length <= VERSIONS_SHOWN && versions.at(-1)?.version !== uid,
    newest: isPaged && address,
    older:
      versions.length > VERSIONS_SHOWN && `${address}${via ? '&' : '?'}before=${versions[VERSIONS_SHOWN - 1]?.version}`,
  };
}

function versionView(
  { model, table, attributes, uid }: OpenRecord,
  entry: HistoryEntry,
  before?: HistoryEntry,
): object {
  const unlisted = new Set([UID.id, ...[...auditAttributesOf(table).keys()].map(({ id }) => id)]);
  const isFirst = !before || before.isMarker;
  const differences = attributes.flatMap((attribute, at) => {
    const [from, to] = [isFirst ? null : before.values[at], entry.values[at]].map((value) =>
      shown(attribute, value, model.system),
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
