import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { describeRecord } from '../describe-record.js';
import { readableAttributes, type Table } from '../model.js';
import { column } from '../storage/physical.js';
import { pin } from '../storage/pin.js';
import { isSupersededSql, recordsSql } from '../storage/records.js';
import { idArray } from '../storage/segment.js';

export class OvertakenError extends UserError {}

/**
 * Refuses unless every `version` that `replaced` gives, with its `parent`, is still active. An amendment stays in force
 * when its parent is swapped out, but its records are no longer active. The caller holds the table's lock.
 */
export async function requireStillActive(db: Database, table: Table, replaced: Sql): Promise<void> {
  const now = await pin(db, table.id, 'all');
  const [gone] = await db.rows<{ version: string }>(sql`
    select version from (${replaced}) replaced
    where not version <@ ${now.inForce}::int8multirange or parent = any (${idArray(now.hiddenIds)})
    union all select version from (${replaced}) replaced where ${isSupersededSql(now, sql`replaced.version`)} limit 1`);
  if (!gone) return;
  const attributes = readableAttributes(table);
  const [values] = await db.textRows(sql`
    select ${join(attributes.map(({ id }) => column(id)))} from (${recordsSql(await pin(db, table.id, 'all', true), attributes)}) records
    where _version = ${gone.version}`);
  throw new OvertakenError(
    values
      ? `A record of ${table.name} was changed meanwhile, so it cannot be superseded: ${describeRecord(attributes, values)}.`
      : `Records of ${table.name} were rolled back or replaced meanwhile, so they cannot be superseded.`,
  );
}

/** `pairs` gives each `version` with the `by_version` that supersedes it. A DELETE marker supersedes itself too. */
export function supersedeSql(tableId: number, pairs: Sql): Sql {
  return sql`insert into millrace.supersession (table_id, version, by_version)
    select ${tableId}, version, by_version from (${pairs}) pairs`;
}
