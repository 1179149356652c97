import { findNamed } from '../../platform/names.js';
import { SCALAR_TYPES, type ValueType } from '../../platform/value-type.js';
import { storedAttributes, type Attribute, type Table } from '../model.js';

/** Audit Manual Changes adds these where they are missing, and fills those that exist. */
export const AUDIT_ATTRIBUTES = [
  { name: 'UpdateAction', type: 'string' },
  { name: 'UpdatedByName', type: 'string', length: 250 },
  { name: 'UpdatedByID', type: 'integer' },
  { name: 'UpdatedTime', type: 'datetime' },
] as const satisfies readonly (ValueType & { readonly name: string })[];

export type AuditName = (typeof AUDIT_ATTRIBUTES)[number]['name'];

/** Those that the table has. One of the same name that could not hold the value is an ordinary attribute. */
export function auditAttributesOf(table: Pick<Table, 'attributes'>): Map<Attribute, AuditName> {
  const stored = storedAttributes(table);
  return new Map(
    AUDIT_ATTRIBUTES.flatMap(({ name, type }) => {
      const found = findNamed(stored, name);
      const holds = found && found.type !== 'date' && SCALAR_TYPES[found.type].family === SCALAR_TYPES[type].family;
      return holds && !found.primaryKey ? [[found, name] as const] : [];
    }),
  );
}
