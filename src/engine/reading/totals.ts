import type { TextRow } from '../../platform/database/database.js';
import { join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { isNumber } from '../../platform/value-type.js';
import { AGGREGATES } from '../analysis/aggregates.js';
import { UID } from '../model.js';
import { aggregateSql, type Field } from './fields.js';
import type { Reading } from './reading.js';

/** For each shown field, over all the screen's records: its aggregate, or an amount's sum. Null where it has neither. */
export async function readTotals(reading: Reading): Promise<TextRow> {
  const totals = reading.shown.map((field) => totalSql(reading, field));
  const read = reading.shown.filter((_, at) => totals[at]);
  if (read.length === 0) return totals.map(() => null);
  const [row = []] = await reading.remembered(
    sql`select ${join(totals)} from (${reading.relation.records(read)}) records`,
  );
  return row;
}

function totalSql(reading: Reading, field: Field): Sql | null {
  // Groups' shares are of all the groups, so those that pass a filter do not make 100.
  if (field.aggregate === 'percent' && reading.relation.filtersGroups) return null;
  if (field.aggregate) return reading.stored(aggregateSql(field), field.type);
  return !reading.grouped && isAmount(field) ? AGGREGATES.sum.sql(field.source, field.type, NOTHING) : null;
}

/** A number that names something is not one to add up. Nor is a related record's, which would count once for each reference. */
function isAmount({ attribute, refersTo, link }: Field): boolean {
  const { id, type, primaryKey, holds } = attribute;
  return isNumber(type) && id !== UID.id && !primaryKey && !holds && !refersTo && !link;
}
