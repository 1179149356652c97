import { attributeReference, nodesOf } from '../../expression/index.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { auditAttributesOf } from '../changes/audit-attributes.js';
import { checkRules } from '../changes/check-rules.js';
import { byId, UID, type Attribute, type Table } from '../model.js';
import { keyAttributes } from '../recordsets/primary-key.js';
import type { Recordset } from '../recordsets/recordset.entity.js';
import type { PastModel } from './as-it-was.js';
import type { Formula, Origin, Step, TracedRecord } from './step.js';
import { numbersSql, readStored, valueOf } from './stored-records.js';

export interface Amendment extends Pick<Step, 'before'> {
  readonly action: 'insert' | 'update' | 'delete';
}

/** What each record of a manual change or an update by key did, and the version that it replaced if that is still kept. */
export async function amendmentsOf(db: Database, table: Table, records: readonly TracedRecord[]): Promise<Amendment[]> {
  const pairs = await db.rows<{ version: number; by: number }>(sql`
    select version::float8, by_version::float8 as by from millrace.supersession
    where table_id = ${table.id} and by_version = any (${numbersSql(records.map(({ version }) => version))})`);
  const markers = new Set(pairs.flatMap(({ version, by }) => (version === by ? by : [])));
  const replaced = new Map(pairs.flatMap(({ version, by }) => (version === by ? [] : [[by, version] as const])));
  const earlier = await readStored(db, table, [...replaced.values()]);
  const generated = [UID, ...auditAttributesOf(table).keys()].map(({ id }) => id);
  return records.map((record) => {
    const before = earlier.get(replaced.get(record.version) ?? 0);
    const uid = valueOf(record, UID.id);
    const isNew = !before && (uid === undefined || Number(uid) === record.version);
    const action = markers.has(record.version) ? 'delete' : isNew ? 'insert' : 'update';
    if (!before) return { action };
    const changed = record.attributes.filter(
      ({ id }, at) => !generated.includes(id) && record.values[at] !== before.values[at],
    );
    return { action, before: { record: before, changed } };
  });
}

/** For an attribute that an import or a manual change computes from the record's other attributes. */
export function ruleOf(model: PastModel, record: TracedRecord, attribute: Attribute): Formula | null {
  const rule = checkRules(model, model.table).formulas.get(attribute);
  if (!rule || attribute.expression === null) return null;
  const ids = new Set(nodesOf(rule.root).flatMap((node) => (node.kind === 'out' ? node.attributeId : [])));
  const ingredients = [...ids].flatMap((attributeId) => {
    const [text, { name }] = [valueOf(record, attributeId), byId(model.table.attributes, attributeId)];
    return text === undefined ? [] : { label: attributeReference('_out', name), text, attributeId };
  });
  return { expression: attribute.expression, ingredients };
}

/** Who gave a Kept attribute the value that was carried into this record, if a recordset tells. */
export async function keptBy(
  db: Database,
  table: Table,
  { completedAt }: Recordset,
  record: TracedRecord,
  attribute: Attribute,
): Promise<Origin | undefined> {
  const asNoted = ({ id, type }: Attribute): string | null => {
    const value = valueOf(record, id) ?? null;
    return type === 'trueFalse' && value !== null ? String(value === 't') : value;
  };
  const then = completedAt?.toISOString() ?? null;
  const [found] = await db.rows<{ actorName: string; time: Date; note: string | null }>(sql`
    select r.actor_name as "actorName", r.completed_at as time, coalesce(r.note, r.file_name) as note from (
      select noted.* from millrace.kept_value noted left join millrace.recordset r on r.id = noted.recordset_id
      where noted.table_id = ${table.id} and starts_with(signature, ${`${attribute.id} `})
        and key = array[${join(keyAttributes(table).map(asNoted))}]::text[]
        and (r.id is null or r.completed_at <= ${then} and (r.rollback_id is null or r.rolled_back_at > ${then}))
      order by noted.id desc limit 1
    ) noted join millrace.recordset r on r.id = noted.recordset_id
    where noted.value = ${asNoted(attribute)} and r.id <> ${record.recordsetId}`);
  return found && { kind: 'kept', ...found, time: found.time.toISOString() };
}
