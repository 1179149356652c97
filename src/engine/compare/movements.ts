import { join, sql, type Sql } from '../../platform/sql.js';
import { isNumber } from '../../platform/value-type.js';
import type { Attribute } from '../model.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import { linksFrom } from '../relations/links.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import type { Comparison } from './comparison.js';
import { remembered } from './remembered.js';
import type { Side } from './sides.js';

/** An amount's total on each side, as plain decimal text. */
export interface Movement {
  readonly attribute: Attribute;
  readonly before: string;
  readonly after: string;
  readonly movement: string;
}

/** For each compared number that does not name something. It needs no key, and can be read beside the differences. */
export async function readMovements(comparison: Comparison): Promise<Movement[]> {
  const { context, model, table, compared, before, after } = comparison;
  const foreignKeys = linksFrom(model, table).map(({ foreignKey }) => foreignKey.id);
  const amounts = compared.filter(
    ({ id, type, primaryKey, holds }) => isNumber(type) && !primaryKey && !holds && !foreignKeys.includes(id),
  );
  if (amounts.length === 0) return [];
  // A sum of Floats depends on their order, which would show as a movement.
  const exact = ({ id, type }: Attribute): Sql => (type === 'float' ? sql`${column(id)}::numeric` : column(id));
  const sums = join(amounts.map((each) => sql`coalesce(sum(${exact(each)})::numeric, 0)`));
  const totals = ({ pinned }: Side): Sql => sql`(select array[${sums}] from (${recordsSql(pinned, amounts)}) records)`;
  const statement = sql`select b, a, a - b from unnest(${totals(before)}, ${totals(after)}) with ordinality totals (b, a, at) order by at`;
  const rows = await remembered(comparison, statement, () => context.db.textRows(statement).catch(refuseIfOvertaken));
  return amounts.map((attribute, at) => {
    const [was, is, movement] = rows[at] as [string, string, string];
    return { attribute, before: was, after: is, movement };
  });
}
