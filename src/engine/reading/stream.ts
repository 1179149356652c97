import type { Database, TextRow } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import { refuseIfOvertaken } from './overtaken.js';
import { orderSql, type Selection } from './selection.js';

const CELLS_PER_BATCH = 20_000;

/** Hands every selected record to `consume`, a batch at a time. */
export function streamRecords(
  db: Database,
  selection: Selection,
  consume: (batches: AsyncIterable<TextRow[]>) => Promise<void>,
): Promise<void> {
  const { pinned, attributes } = selection;
  return db.transaction(async (transaction) => {
    await transaction
      .execute(
        sql`
      declare records no scroll cursor for select ${join(attributes.map(({ id }) => column(id)))}
      from (${recordsSql(pinned, attributes)}) records order by ${orderSql(selection)}`,
      )
      .catch(refuseIfOvertaken);
    await consume(fetchBatches(transaction, Math.ceil(CELLS_PER_BATCH / attributes.length)));
  });
}

async function* fetchBatches(db: Database, size: number): AsyncGenerator<TextRow[]> {
  for (;;) {
    const batch = await db.textRows(sql`fetch ${size} from records`);
    if (batch.length === 0) return;
    yield batch;
  }
}
