import type { FieldChange } from '../../platform/audit/audit-entry.entity.js';
import type { Audited } from '../../platform/audit/audit.js';
import type { TextRow } from '../../platform/database/database.js';
import { isText } from '../../platform/value-type.js';
import { capitalised, counted } from '../../platform/wording.js';
import { showing } from '../reading/shown.js';
import { auditAttributesOf } from './audit-attributes.js';
import type { Saved } from './change.js';
import { changesValue, nameOf, type Draft, type Editing } from './draft.js';

export interface Written {
  readonly editing: Editing;
  readonly drafts: readonly Draft[];
  readonly saved: Saved;
}

/** "Inserted 1 record and updated 2 records". */
export function describeSaved({ inserted, updated, deleted }: Saved): string {
  const parts = Object.entries({ inserted, updated, deleted })
    .filter(([, count]) => count > 0)
    .map(([verb, count]) => `${verb} ${counted(count, 'record')}`);
  const text = [parts.slice(0, -1).join(', '), parts.at(-1) ?? 'changed nothing'].filter(Boolean).join(' and ');
  return capitalised(text);
}

/** One entry for a table's part of a save. No value is shortened: after a change in place, this is the only copy. */
export function auditEntryOf(written: Written, note: string | null): Audited {
  const [{ table }, summary] = [written.editing, describeSaved(written.saved)];
  return {
    kind: 'change',
    objectType: 'table',
    objectId: table.id,
    objectName: table.name,
    summary: note ? `${summary}: ${note}` : summary,
    changes: fieldChanges(written),
  };
}

function fieldChanges({ editing, drafts }: Written): FieldChange[] {
  const audited = auditAttributesOf(editing.table);
  const fields = editing.attributes
    .map((attribute, at) => ({ attribute, at, show: showing(attribute, editing.model.system.timeZone) }))
    .filter(({ attribute }) => !audited.has(attribute));
  const whole = (values: TextRow): string =>
    fields
      .flatMap(({ attribute, at, show }) => {
        const value = values[at];
        return value == null
          ? []
          : `${attribute.name} = ${isText(attribute.type) ? JSON.stringify(value) : show(value)}`;
      })
      .join(', ');
  return drafts.flatMap((draft) => {
    const { old, values, change } = draft;
    const record = nameOf(editing, old?.values ?? values, old?.uid) ?? 'New record';
    if (!old) return { label: record, from: '', to: whole(values) };
    if (change.action === 'delete') return { label: record, from: whole(old.values), to: '' };
    return fields
      .filter(({ at }) => changesValue(draft, at))
      .map(({ attribute, at, show }) => {
        const [from = '', to = ''] = [old.values[at], values[at]].map((value) => (value == null ? '' : show(value)));
        return { label: `${attribute.name} of ${record}`, from, to };
      });
  });
}
