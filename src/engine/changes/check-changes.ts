import type { Attribute, Finding, Model, Table } from '../model.js';
import { checkRules } from './check-rules.js';

/** What is wrong with the fields that govern manual changes. */
export function checkChanges(model: Model, table: Table): Finding[] {
  const kept = table.attributes.flatMap((attribute) => {
    const message = attribute.kept && keptProblem(table, attribute);
    return message ? { objectId: attribute.id, property: 'kept', message } : [];
  });
  return [...kept, ...checkRules(model, table).findings];
}

function keptProblem(table: Table, { expression, local, primaryKey }: Attribute): string | null {
  if (expression !== null) return 'People fill in a Kept attribute, so it cannot have an expression.';
  if (local) return 'A Local attribute is not stored, so it cannot be Kept.';
  if (primaryKey) return 'A Kept value follows the primary key, so it cannot be part of that key.';
  if (table.storageType === 'inMemory') return 'An In Memory table stores no records, so it can keep no values.';
  const hasKey = table.attributes.some((attribute) => attribute.primaryKey);
  return hasKey ? null : 'A Kept attribute needs the table to have a primary key.';
}
