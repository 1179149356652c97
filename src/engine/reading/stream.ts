import type { Database, TextRow } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { inOrderSql, successiveSegments } from './in-order.js';
import type { Reading } from './reading.js';

const CELLS_PER_BATCH = 20_000;

/** Hands the shown values of every row to `consume`, in the screen's order, a batch at a time. */
export function streamRows(
  reading: Reading,
  consume: (batches: AsyncIterable<TextRow[]>) => Promise<void>,
): Promise<void> {
  const size = Math.ceil(CELLS_PER_BATCH / reading.shown.length);
  return reading.run((db) =>
    db.transaction(async (transaction) => {
      await transaction.execute(sql`declare records no scroll cursor for ${allRowsSql(reading).statement}`);
      await consume(fetchBatches(transaction, size));
      await transaction.execute(sql`close records`);
    }),
  );
}

/** Where the stored order is the screen's, nothing is sorted, and only a plan with no parallel workers keeps that order. */
export function allRowsSql(reading: Reading): { statement: Sql; isSerial: boolean } {
  const { shown, relation, selection, keys, grouped } = reading;
  const values = join(shown.map(({ value, type }, at) => sql`${reading.stored(value, type)} as out${at}`));
  const segments = keys.length === 0 && !grouped && relation.isPlain(shown) && successiveSegments(selection.pinned);
  if (!segments) {
    const rows = reading.rowsWith([...shown, ...reading.sortedFields]);
    return { statement: sql`select ${values} from (${rows}) shown order by ${reading.order}`, isSerial: false };
  }
  const scans = segments.map(
    (segment) =>
      sql`(select ${values} from (${relation.records([], inOrderSql(selection, segment, { backwards: false }))}) shown)`,
  );
  return { statement: join(scans, sql` union all `), isSerial: true };
}

export async function* fetchBatches(db: Database, size: number): AsyncGenerator<TextRow[]> {
  for (;;) {
    const batch = await db.textRows(sql`fetch ${size} from records`);
    if (batch.length === 0) return;
    yield batch;
  }
}
