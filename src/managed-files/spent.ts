import type { FileCollectorDefinition } from '../collector/file/file-collector.type.js';
import { LEDGER } from '../engine/collecting/ledger-state.js';
import { isPulled, type Model } from '../engine/model.js';
import { isInMemory, pipesRead } from '../engine/runs/sources.js';
import type { Database } from '../platform/database/database.js';
import { join, sql } from '../platform/sql.js';

/**
 * Forgets the managed files that every table with their tag has read, once retention has deleted those recordsets. The
 * ledger keeps their hashes. A look-up reads its files on every run, so its tag's stay.
 */
export async function forgetSpentFiles(db: Database, model: Model): Promise<void> {
  const readers = [...model.tables.values()]
    .filter((table) => !isInMemory(table))
    .flatMap((table) =>
      pipesRead(model, table).flatMap((pipe) => {
        const { tag } = model.tables.get(pipe.sourceId) as Partial<FileCollectorDefinition>;
        return tag ? sql`(lower(${tag}), ${pipe.sourceId}, ${table.id}, ${isPulled(pipe)})` : [];
      }),
    );
  if (readers.length === 0) return;
  await db.execute(sql`
    with reader (tag, collector_id, table_id, is_pulled) as (values ${join(readers)})
    delete from millrace.managed_file file
    where (select bool_and(is_pulled and exists (select from ${LEDGER}
        where f.managed_id = file.id and f.collector_id = reader.collector_id and f.table_id = reader.table_id
          and r.status = 'complete' and r.deleted_at is not null))
      from reader where reader.tag = lower(file.tag))
      and not exists (select from ${LEDGER} where f.managed_id = file.id and r.status = 'complete' and r.deleted_at is null)`);
}
