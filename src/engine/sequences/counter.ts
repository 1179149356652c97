import type { Database } from '../../platform/database/database.js';
import { DATA_SCHEMA } from '../../platform/database/schemas.js';
import { identifier, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { Sequence } from '../model.js';
import { withoutQueueing } from '../storage/table-locks.js';

/** A PostgreSQL sequence does the counting: no failure or rollback makes it give a value twice. */
function counter({ id }: Sequence): Sql {
  return identifier(DATA_SCHEMA, `q${id}`);
}

export async function createCounter(db: Database, sequence: Sequence): Promise<void> {
  await db.execute(
    sql`create sequence ${counter(sequence)} minvalue 0 start ${BigInt(sequence.startValue)} cache ${sequence.blockSize}`,
  );
}

export async function changeCounter(db: Database, before: Sequence, after: Sequence): Promise<void> {
  if (before.startValue === after.startValue && before.blockSize === after.blockSize) return;
  // This also waits for those who are drawing from it, and keeps others out until the commit.
  await withoutQueueing(db, after, sql`alter sequence ${counter(after)} cache ${after.blockSize}`);
  if (before.startValue === after.startValue) return;
  const [start, current] = [BigInt(after.startValue), await currentValue(db, after)];
  if (current !== null && start <= BigInt(current)) {
    throw new UserError(
      `${after.name} has given values up to ${current}, so its Start Value must be greater than that.`,
    );
  }
  // Once drawn from, it must go on counting as drawn from, or a second change could move it back.
  const restart = current === null ? sql`${start}, false` : sql`${start - 1n}, true`;
  await db.execute(sql`alter sequence ${counter(after)} restart; select setval(${counter(after).text}, ${restart})`);
}

export function dropCounter(db: Database, sequence: Sequence): Promise<void> {
  return withoutQueueing(db, sequence, sql`drop sequence ${counter(sequence)}`);
}

/** The highest value drawn or reserved, or null if there is none. */
export async function currentValue(db: Database, sequence: Sequence): Promise<string | null> {
  const [[value = null] = []] = await db.textRows(sql`select last_value from ${counter(sequence)} where is_called`);
  return value;
}
