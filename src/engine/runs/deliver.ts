import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import type { Pipe } from '../model.js';
import type { Recordset } from '../recordsets/recordset.entity.js';
import { idArray } from '../storage/segment.js';
import type { Builder } from './builder.js';
import { readsOf, type RunInput, type RunRead } from './reads.js';
import { readsItself } from './sources.js';
import { pendingFamilies, type Pending } from './unread.js';

const CORRECTED = 'What it read has been corrected since';
const MOST_WARNINGS = 10;

interface Reader extends Pick<Recordset, 'id' | 'activityId' | 'fromDate' | 'toDate'> {
  readonly reads: RunRead[];
  readonly changed: boolean;
  readonly thinned: boolean;
}

/** A recordset for each family that is unread, and a rebuilt one for each that has been corrected since it was read. */
export async function deliverUnread(db: Database, builder: Builder, route: readonly Pipe[]): Promise<void> {
  const { table, context } = builder;
  const staleIds: number[] = [];
  for (const pending of await pendingFamilies(db, table, route.at(-1) as Pipe)) {
    const delivery = { route, parentId: pending.parentId, origin: pending.origin };
    const reader = pending.readerId === null ? undefined : await readerWithId(db, pending.readerId);
    const obstacle = reader && obstacleTo(builder, reader, pending);
    if (reader && obstacle) {
      staleIds.push(reader.id);
      await context.db.execute(
        sql`update millrace.recordset set out_of_date = ${`${CORRECTED}, ${obstacle}`} where id = ${reader.id}`,
      );
      continue;
    }
    const inputs = await builder.pin(db, { delivery, before: reader?.reads });
    if (wasRolledBack(inputs)) continue;
    await (reader ? rebuild(builder, reader, inputs) : builder.build({ inputs }));
  }
  await warnOfOutOfDate(builder, staleIds);
}

async function rebuild(builder: Builder, { id, fromDate, toDate }: Reader, inputs: readonly RunInput[]): Promise<void> {
  const { name } = builder.table;
  await builder.atOnce(async (db) => {
    await builder.build({ inputs, replacesId: id, fromDate, toDate }, db);
    // The swap holds the table's lock, so no further change can come before the commit.
    if ((await readerWithId(db, id)).changed)
      throw new UserError(
        `Recordset ${id} of ${name} was changed by hand while it was being rebuilt, and stays as it is.`,
      );
  });
  await builder.log('info', `Recordset ${id} of ${name} was rebuilt, to take in a correction to what it read.`);
}

function wasRolledBack(inputs: readonly RunInput[]): boolean {
  return readsOf(inputs).some(({ unread, parentIds }) => unread && parentIds?.length === 0);
}

function readerWithId(db: Database, id: number): Promise<Reader> {
  return db.row<Reader>(sql`
    select id, activity_id as "activityId", from_date as "fromDate", to_date as "toDate", reads,
      family.deleted_records > 0 as thinned,
      exists (select from millrace.effect join millrace.recordset later on later.id = recordset_id
        where effect.parent_id = ${id} and later.id <> ${id} and later.status = 'complete' and not later.kept_only) as changed
    from millrace.recordset join millrace.family on parent_id = id where id = ${id}`);
}

/** Why a rebuild would not be exact, and what to do instead. */
function obstacleTo({ model, table }: Builder, reader: Reader, pending: Pending): string | null {
  const name = /^\w+$/.test(table.name) ? table.name : JSON.stringify(table.name);
  const remedy = (option: string): string =>
    `To take the correction in, roll back and run again: millrace rollback ${name} ${option}`;
  if (pending.thinned) return 'but retention has deleted some of those records, so it cannot be rebuilt.';
  if (readsItself(model, table)) return `and ${table.name} reads itself. ${remedy(`--to-run ${reader.activityId}`)}`;
  if (reader.thinned) return `and retention has deleted some of its own records. ${remedy(`--recordset ${reader.id}`)}`;
  if (!reader.changed) return null;
  return `and its own records have been changed by hand, which a rollback undoes. ${remedy(`--recordset ${reader.id}`)}`;
}

/** Whatever else is marked for a correction has had that correction rolled back. */
async function warnOfOutOfDate(builder: Builder, staleIds: readonly number[]): Promise<void> {
  const { table, context } = builder;
  const marked = await context.db.rows<{ id: number; reason: string; total: number }>(sql`
    with marked as (
      select id, ordered_at, out_of_date, starts_with(out_of_date, ${CORRECTED}) and id <> all (${idArray(staleIds)}) as mended
      from millrace.recordset where table_id = ${table.id} and status = 'complete' and out_of_date is not null and deleted_at is null
    ), cleared as (update millrace.recordset set out_of_date = null where id in (select id from marked where mended))
    select id, out_of_date as reason, count(*) over ()::integer as total from marked where not mended
    order by ordered_at limit ${MOST_WARNINGS}`);
  for (const { id, reason } of marked)
    await builder.log('warning', `Recordset ${id} of ${table.name} is out of date. ${reason}`);
  const more = (marked[0]?.total ?? 0) - marked.length;
  if (more > 0) await builder.log('warning', `${table.name} has ${counted(more, 'more recordset')} out of date.`);
}
