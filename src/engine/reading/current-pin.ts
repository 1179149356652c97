import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { pin, type Pin, type Range } from '../storage/pin.js';
import { memoryOf } from './memory.js';

/** Planning a pin's query costs more than reading a page, so a pin is used again until its table is written to. */
export async function currentPin(db: Database, tableId: number, range: Range, history = false): Promise<Pin> {
  const memory = memoryOf(db);
  const key = `pin ${JSON.stringify([tableId, range, history])}`;
  const known = memory.get<Pin>(key);
  if (known) {
    const unchanged = await db.prepared(
      sql`select from millrace.stored_table where id = ${tableId} and data_version = ${known.dataVersion} and not deleted`,
    );
    if (unchanged.length > 0) return known;
  }
  const pinned = await pin(db, tableId, range, history);
  memory.set(key, pinned, 4 * JSON.stringify(pinned).length);
  return pinned;
}
