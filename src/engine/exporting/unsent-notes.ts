import type { Database } from '../../platform/database/database.js';
import { sql, type Sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import type { Model, Table } from '../model.js';
import { routeOf } from './route.js';
import { IS_AMENDED, unpushed } from './sent.js';

/** Why a run sent nothing, with whatever it has passed over. */
export async function nothingNewNote(db: Database, model: Model, exporter: Table): Promise<string> {
  const sentences = [`${exporter.name} has nothing new to send.`];
  const route = routeOf(model, exporter);
  if (!route?.sendsOnce) return sentences.join(' ');
  const { source, isUnread } = route;
  const older = isUnread ? 0 : (await unpushed(db, exporter, route)).older;
  const amended = await countOf(db, exporter, IS_AMENDED);
  sentences.push(`It sends each recordset of ${source.name} once.`);
  if (older > 0) sentences.push(`It has never sent ${counted(older, 'recordset')} from before its first export.`);
  if (amended > 0) sentences.push(`Corrections since ${counted(amended, 'export')} have not been sent.`);
  sentences.push(isUnread ? 'Send Again, under Show Exports, repeats one.' : 'Force sends the whole table.');
  return sentences.join(' ');
}

/** A later export does not make up for one that failed, unless each is a new picture of the same data. */
export async function failuresNote(db: Database, model: Model, exporter: Table): Promise<string | undefined> {
  const route = routeOf(model, exporter);
  if (!route || (!route.sendsOnce && route.source.period === 'transactional')) return undefined;
  const failed = await countOf(db, exporter, sql`status = 'failed' and parent_id is not null`);
  return failed > 0
    ? `${exporter.name} still has ${counted(failed, 'failed export')}. Under Show Exports, press Send Again or Dismiss.`
    : undefined;
}

async function countOf(db: Database, { id }: Table, condition: Sql): Promise<number> {
  const statement = sql`select count(*)::integer as count from millrace.export where exporter_id = ${id} and ${condition}`;
  return (await db.row<{ count: number }>(statement)).count;
}
