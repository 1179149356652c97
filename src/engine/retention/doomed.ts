import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { Routines } from '../analysis/plan/routines.js';
import { standAlone } from '../analysis/plan/stand-alone.js';
import { userValues } from '../analysis/user.js';
import { filterSql } from '../filter/filter-sql.js';
import { conditionsOf, type Condition } from '../filter/filter.js';
import { operandOf, type Operand } from '../filter/operand.js';
import { byId, readableAttributes, type Model, type Table } from '../model.js';
import { among } from '../rollback/turnover.js';
import { segmentTable } from '../storage/physical.js';
import { idArray, segmentsOf, valueSql, versionSql, type OwnSegment, type Segment } from '../storage/segment.js';
import { checkDeleteFilter } from './check-retention.js';
import type { Expiry } from './expiry.js';

/**
 * The stored versions that retention would delete: `segment_id`, `recordset_id`, `parent_id`, `version`, the
 * `by_version` that supersedes it if one does, and `records`. That is 1, unless the row stands for a whole segment.
 */
export interface Doomed {
  readonly relation: Sql;
  readonly segments: readonly Segment[];
  /** The relation can be read only within their `during`. */
  readonly routines: Routines;
}

export async function doomedVersions(context: Context, model: Model, table: Table, expiry: Expiry): Promise<Doomed> {
  const { db } = context;
  const routines = new Routines();
  const matches = await deleteFilterOf(context, model, table, routines);
  const segments = await segmentsOf(db, table.id);
  const old = new Set(expiry.recordsetIds);
  const takesAll = !expiry.keepsActive && conditionsOf(table.deleteFilter).length === 0;
  const branches: Sql[] = [];
  for (const segment of segments) {
    const { own } = segment;
    const whole = own !== null && takesAll && old.has(own.recordsetId);
    const facts = own ? await factsOf(db, table, own, expiry) : { inForce: true, hasSuperseded: true };
    if (!facts.inForce) continue;
    if (whole && !facts.hasSuperseded) {
      branches.push(
        sql`select ${segment.id}, ${own.recordsetId}, ${own.recordsetId}, null::bigint, null::bigint, ${own.records}`,
      );
    } else if (facts.hasSuperseded || (own && old.has(own.recordsetId) && !expiry.keepsActive)) {
      if (!own || old.has(own.recordsetId) || expiry.supersededBelow)
        branches.push(scan(table, segment, expiry, matches(segment)));
    }
  }
  const columns = sql`segment_id, recordset_id, parent_id, version, by_version, records`;
  return { relation: sql`select * from (${join(branches, sql` union all `)}) doomed (${columns})`, segments, routines };
}

function factsOf(
  db: Database,
  table: Table,
  { firstVersion, lastVersion }: OwnSegment,
  { inForce }: Expiry,
): Promise<{ inForce: boolean; hasSuperseded: boolean }> {
  return db.row(sql`select ${firstVersion}::bigint <@ ${inForce}::int8multirange as "inForce", exists (select from millrace.supersession
    where table_id = ${table.id} and version between ${firstVersion} and ${lastVersion}) as "hasSuperseded"`);
}

function scan(table: Table, segment: Segment, expiry: Expiry, matches: Sql): Sql {
  const { own } = segment;
  const { inForce, recordsetIds, byKey, oldByKey, keepsActive, supersededBelow, unreadHistoryIds } = expiry;
  const [version, parent] = [versionSql(segment), own ? own.recordsetId : sql`_parent`];
  const inOldRecordset = sql`(${among(version, oldByKey)} or ${parent} = any (${idArray(recordsetIds)}) and not (${among(version, byKey)}))`;
  const rules = [
    keepsActive ? sql`${inOldRecordset} and by_version is not null` : inOldRecordset,
    ...(supersededBelow ? [sql`${version} < ${supersededBelow[0]} and by_version < ${supersededBelow[1]}`] : []),
  ];
  const nearby = own ? sql`version between ${own.firstVersion} and ${own.lastVersion}` : sql`true`;
  return sql`select ${segment.id}, ${own ? own.recordsetId : sql`_recordset`}, ${parent}, ${version}, by_version, 1
    from ${segmentTable(segment.id)} left join millrace.supersession
      on table_id = ${table.id} and version = ${version} and ${nearby} and ${among(sql`by_version`, inForce)}
    where ${own ? true : among(version, inForce)} and (${join(rules, sql` or `)}) and ${matches}
      and ${parent} <> all (${idArray(unreadHistoryIds)})`;
}

async function deleteFilterOf(
  context: Context,
  model: Model,
  table: Table,
  routines: Routines,
): Promise<(segment: Segment) => Sql> {
  const setting = { user: await userValues(context), rehearses: true };
  const values = new Map<Condition, Operand>();
  for (const [condition, expression] of checkDeleteFilter(model, table).expressions) {
    values.set(condition, operandOf(expression, standAlone(expression, setting, routines)));
  }
  return (segment) =>
    filterSql(table.deleteFilter, {
      attribute: (id) => {
        const attribute = byId(readableAttributes(table), id);
        return { sql: valueSql(segment, attribute), type: attribute.type };
      },
      expression: (condition) => values.get(condition) as Operand,
    });
}
