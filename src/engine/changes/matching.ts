import { parseValue } from '../../formats/parse-value.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { storageType } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';
import { byId, readableAttributes, type Model, type Table } from '../model.js';
import { column } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { recordsSql, storedColumn } from '../storage/records.js';
import { MOST_RECORDS, type Values } from './change.js';
import { describeRuleFailure } from './rules.js';

/** The versions of the pinned records that have all these values, in their order. To find none is a refusal. */
export async function versionsMatching(
  db: Database,
  model: Model,
  table: Table,
  pinned: Pin,
  where: Values,
  outcome = 'nothing was changed',
): Promise<number[]> {
  const pairs = [...where].map(([id, text]) => ({ attribute: byId(readableAttributes(table), id), text }));
  const tests = pairs.map(({ attribute, text }) => {
    if (text === null) return sql`${column(attribute.id)} is null`;
    const type = storedColumn(pinned, attribute);
    const parsed = parseValue(text, type, model.system.timeZone);
    if ('reason' in parsed) throw new UserError(describeRuleFailure({ attribute, value: text, reason: parsed.reason }));
    return sql`${column(attribute.id)} = ${parsed.value}::${storageType(type)}`;
  });
  const attributes = pairs.map(({ attribute }) => attribute);
  const rows = await db.textRows(sql`
    select _version from (select * from (${recordsSql(pinned, attributes)}) records where ${join(tests, sql` and `)} offset 0) found
    order by _place limit ${MOST_RECORDS + 1}`);
  if (rows.length > 0) return rows.map(([version]) => Number(version));
  const words = pairs.map(({ attribute, text }) =>
    text === null ? `no ${attribute.name}` : `${attribute.name} = ${quoted(text)}`,
  );
  throw new UserError(`No record of ${table.name} has ${words.join(' and ')}, so ${outcome}.`);
}
