import { UserError } from '../../platform/user-error.js';
import { storesNothing } from '../collecting/collector.js';
import { isAmendable } from '../files/file-attributes.js';
import { isComputed, storedAttributes, UID, type Attribute, type Model, type Table } from '../model.js';
import { auditAttributesOf } from './audit-attributes.js';
import { AuditNeededError } from './change.js';
import { checkRules } from './check-rules.js';

/** A table with periods has no Audit Manual Changes field, and its Kept values always keep their history. */
export function isAudited(table: Table): boolean {
  return table.auditManualChanges || table.period !== 'transactional';
}

/** Why no record of the table can be changed by hand, or null. */
export function whyReadOnly(table: Table): string | null {
  if (table.collects) return storesNothing(table);
  if (table.exports) return `${table.name} is an exporter, so it has no records that can be changed.`;
  if (table.storageType === 'inMemory') return `${table.name} is In Memory, so it stores no records to change.`;
  if (storedAttributes(table).length === 0) return `${table.name} has no attributes yet.`;
  return table.attributes.some(({ kept }) => kept) ? null : whyFixedRecords(table);
}

/** Why records cannot be inserted or deleted, or null. */
export function whyFixedRecords(table: Table): string | null {
  return table.period === 'transactional'
    ? null
    : `${table.name} is not Transactional, so only Kept attributes can be changed by hand.`;
}

/** Why a record cannot be typed in, or null. */
export function whyNoInserts(table: Table): string | null {
  return table.holdsFiles ? uploadsOnly(table) : whyFixedRecords(table);
}

export function uploadsOnly({ name }: Table): string {
  return `${name} is a file table, so its records come only from uploading files.`;
}

export function needsAuditing(table: Table): boolean {
  return isComputed(table) && !isAudited(table);
}

export function requireEditable(table: Table): void {
  const reason = whyReadOnly(table);
  if (reason) throw new UserError(reason);
  if (needsAuditing(table)) {
    throw new AuditNeededError(
      `${table.name} is computed, so its records can be changed by hand only with Audit Manual Changes on.`,
    );
  }
}

/** The attributes that cannot be given a value by hand, by id, each with the reason. */
export function fixedAttributes(model: Model, table: Table): Map<number, string> {
  const { formulas } = checkRules(model, table);
  const audited = auditAttributesOf(table);
  const why = (attribute: Attribute): string | null => {
    if (attribute.local) return `${attribute.name} is Local, so it is not stored.`;
    if (attribute === UID || audited.has(attribute)) return `${attribute.name} is filled in by Millrace.`;
    if (table.readOnly) return `${table.name} is Read Only, so its records cannot be amended.`;
    if (table.holdsFiles && !isAmendable(attribute)) return `${attribute.name} is filled in when the file is uploaded.`;
    if (formulas.has(attribute)) return `${attribute.name} is computed from the record's other attributes.`;
    return attribute.kept ? null : whyFixedRecords(table);
  };
  return new Map(
    [...table.attributes, UID].flatMap((attribute) => {
      const reason = why(attribute);
      return reason ? [[attribute.id, reason] as const] : [];
    }),
  );
}
