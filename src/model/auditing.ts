import { AUDIT_ATTRIBUTES } from '../engine/changes/audit-attributes.js';
import { findLosses } from '../engine/publishing/losses.js';
import type { Database } from '../platform/database/database.js';
import { findNamed } from '../platform/names.js';
import { auditsByDefault, isAuditAttribute } from '../table/audit-manual-changes.js';
import { ATTRIBUTE_TYPE } from '../table/table.type.js';
import { withTable, type AttributeDefinition, type Definitions, type TableDefinition } from './definitions.js';
import { danglingReferences } from './dangling.js';
import { newObject, withList } from './object-types.js';
import { newProblems } from './problems.js';
import { newObjectId } from './store.js';

/** Keeps Audit Manual Changes, Track Superseded Data and the four audit attributes in step with a changed table. */
export async function followAuditing(
  db: Database,
  model: Definitions,
  old: TableDefinition | undefined,
  changed: TableDefinition,
  verbatim: ReadonlySet<number>,
): Promise<TableDefinition> {
  const followsDefault = !verbatim.has(changed.id) && isLeftAtDefault(old, changed);
  const wanted =
    changed.period === 'transactional' && (followsDefault ? auditsByDefault(changed) : changed.auditManualChanges);
  const table = withAudit(changed, wanted);
  if (needsAttributes(table)) return withAuditAttributes(old, table, () => newObjectId(db));
  if (!old || !needsAttributes(old)) return table;
  const unlisted = table.attributes.filter((attribute) => isAuditAttribute(attribute) && !verbatim.has(attribute.id));
  const bare = await withoutIdleAttributes(db, model, table, unlisted);
  // Only a person stops the auditing of a table whose records have been changed by hand.
  return bare ?? (followsDefault && table.period === 'transactional' ? withAudit(changed, true) : table);
}

function isLeftAtDefault(old: TableDefinition | undefined, table: TableDefinition): boolean {
  if (old?.period !== 'transactional') return table.auditManualChanges;
  const untouched = old.auditManualChanges === table.auditManualChanges;
  return untouched && old.auditManualChanges === auditsByDefault(old);
}

function withAudit(table: TableDefinition, on: boolean): TableDefinition {
  if (on) return { ...table, auditManualChanges: true, trackSupersededData: true };
  if (!table.auditManualChanges) return table;
  const needed = [table.supersedePipeId, table.keepSupersededDays, table.keepSupersededRecordsets];
  const trackSupersededData =
    table.period === 'transactional' ? needed.some((value) => value !== null) : table.trackSupersededData;
  return { ...table, auditManualChanges: false, trackSupersededData };
}

/** They wait for the table's first attribute, so that an empty table stays empty until its file or its pipe comes. */
function needsAttributes({ auditManualChanges, attributes }: TableDefinition): boolean {
  return auditManualChanges && !attributes.every(isAuditAttribute);
}

/** Adds those that are missing, where the table has only now come to need them. */
export async function withAuditAttributes(
  old: TableDefinition | undefined,
  table: TableDefinition,
  newId: () => Promise<number>,
): Promise<TableDefinition> {
  if (!needsAttributes(table) || (old && needsAttributes(old))) return table;
  const added: AttributeDefinition[] = [];
  for (const values of AUDIT_ATTRIBUTES.filter(({ name }) => !findNamed(table.attributes, name)))
    added.push(newObject<AttributeDefinition>(ATTRIBUTE_TYPE, { ...values, id: await newId() }));
  return withList(table, 'attributes', [...table.attributes, ...added]);
}

/** The table without these attributes, unless one of them holds a value or is used. */
async function withoutIdleAttributes(
  db: Database,
  model: Definitions,
  table: TableDefinition,
  attributes: readonly AttributeDefinition[],
): Promise<TableDefinition | undefined> {
  const ids = new Set(attributes.flatMap(({ id, expression }) => (expression === null ? [id] : [])));
  if (ids.size === 0) return table;
  const bare = withList(
    table,
    'attributes',
    table.attributes.filter(({ id }) => !ids.has(id)),
  );
  const [full, after] = [withTable(model, table), withTable(model, bare)];
  const users = newProblems(full, after).filter(({ objectId, tableId, excerpt }) => objectId !== tableId || excerpt);
  if (users.length > 0 || danglingReferences(full, after).length > 0) return undefined;
  return (await findLosses(db, bare)).some(({ objectId }) => ids.has(objectId)) ? undefined : bare;
}
