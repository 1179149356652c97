import type { Sql } from '../../platform/sql.js';
import { memoryKey, memoryOf } from '../reading/memory.js';
import type { Comparison } from './comparison.js';

/** Keeps what `work` makes of the statement until the table is written to. */
export async function remembered<T extends object>(
  { context, before, after }: Comparison,
  statement: Sql,
  work: () => Promise<T>,
): Promise<T> {
  const memory = memoryOf(context.db);
  const key = memoryKey(statement.text, before.pinned.dataVersion, after.pinned.dataVersion);
  return (
    memory.get<T>(key) ??
    memory.once(key, async () => {
      const result = await work();
      memory.set(key, result, 2 * JSON.stringify(result).length);
      return result;
    })
  );
}
