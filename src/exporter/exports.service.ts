import { Injectable } from '@nestjs/common';
import type { Activity } from '../engine/activity/activity.entity.js';
import { endAbandonedActivities } from '../engine/activity/cancel.js';
import { queueActivity } from '../engine/activity/perform.js';
import { isExporter, type Exporter } from '../engine/exporting/exporter.js';
import { EXPORT_COLUMNS, OUTSTANDING, settle, type Export } from '../engine/exporting/ledger.js';
import { walkOf, type RunRequest } from '../engine/runs/request.js';
import { idArray } from '../engine/storage/segment.js';
import { ModelService } from '../model/model.service.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { requirePermission } from '../platform/permissions.js';
import { sql } from '../platform/sql.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { Work } from '../worker/work.js';
import { listExports, type ListedExport } from './listing.js';

const RECOVERY_SECONDS = 15;

/** An export that keeps ending its process must not do so for ever. */
const MOST_RESTARTS = 3;

const MOST_LISTED = 100;

interface Orphan extends Pick<Activity, 'actorId' | 'actorName'> {
  readonly exporterId: number;
  readonly ids: number[];
}

/** The exports that are owed or have been sent: listing them, sending one again, and taking up what a crash left. */
@Injectable()
export class ExportsService {
  constructor(
    private readonly db: Database,
    private readonly model: ModelService,
    work: Work,
  ) {
    work.repeats(RECOVERY_SECONDS, () => this.recover());
  }

  /** The latest, and any older ones that are still owed. */
  async ofExporter(context: Context, id: number): Promise<{ exporter: Exporter; exports: ListedExport[] }> {
    requirePrivilege(context, 'design');
    const exporter = await this.exporter(context, id);
    requirePermission(context, 'inspect', exporter);
    const latest = sql`select id from millrace.export where exporter_id = ${id} and status <> 'merged' order by id desc limit ${MOST_LISTED}`;
    const condition = sql`exporter_id = ${id} and (${OUTSTANDING} or id in (${latest}))`;
    return {
      exporter,
      exports: await listExports(context.db, await this.model.current(context), condition, 2 * MOST_LISTED),
    };
  }

  /** One that failed goes on from where it stopped. One that was sent is sent anew, as another export. */
  sendAgain(context: Context, id: number): Promise<Activity> {
    requirePrivilege(context, 'design');
    return inTransaction(context, async (locked) => {
      const { exporterId, status } = await lockedExport(locked.db, id);
      requirePermission(context, 'run', exporterId);
      if (status === 'due') throw new UserError('It is already on its way.');
      const exporter = await this.exporter(locked, exporterId);
      walkOf(await this.model.current(locked), sendingDue(exporterId));
      const activity = await queueSending(locked, exporter);
      await locked.db.execute(
        status === 'sent'
          ? sql`insert into millrace.export (exporter_id, status, caused_by, activity_id, recordset_id, parent_id, is_asked)
              select exporter_id, 'due', caused_by, ${activity.id}, recordset_id, parent_id, true from millrace.export where id = ${id}`
          : sql`update millrace.export set status = 'due', activity_id = ${activity.id}, restarts = 0, outcome = null,
              is_asked = is_asked or status = 'dropped', changed_at = now() where id = ${id}`,
      );
      return activity;
    });
  }

  /** Gives up an export that failed or waits, and gives its exporter's id. */
  dismiss(context: Context, id: number): Promise<number> {
    requirePrivilege(context, 'design');
    return inTransaction(context, async ({ db, actor }) => {
      const { exporterId, status, outcome } = await lockedExport(db, id);
      requirePermission(context, 'change', exporterId);
      if (status !== 'failed' && status !== 'held')
        throw new UserError('Only an export that failed or waits can be dismissed.');
      await settle(db, id, 'dropped', `Dismissed by ${actor.name}. ${outcome ?? ''}`.trim());
      return exporterId;
    });
  }

  /** Queues again what is still due of activities that have ended, unless someone cancelled them. */
  async recover(): Promise<void> {
    await endAbandonedActivities(this.db);
    await this.db.transaction(async (db) => {
      const orphans = await db.rows<Orphan>(sql`
        with orphan as (
          select export.id, cancel_asked, actor_id, actor_name from millrace.export left join millrace.activity a on a.id = activity_id
          where export.status = 'due' and (a.id is null or a.finished_at is not null) for no key update of export skip locked
        ), judged as (
          update millrace.export set restarts = restarts + 1, changed_at = now(),
            status = case when cancel_asked is not false then 'held' when restarts >= ${MOST_RESTARTS} then 'failed' else 'due' end,
            outcome = case when restarts >= ${MOST_RESTARTS} then 'It was interrupted each time that it was tried.' end
          from orphan where export.id = orphan.id returning export.id, exporter_id, status, actor_id, actor_name
        )
        select exporter_id as "exporterId", actor_id as "actorId", actor_name as "actorName", array_agg(id) as ids
        from judged where status = 'due' group by 1, 2, 3 order by min(id)`);
      for (const { exporterId, actorId, actorName, ids } of orphans) {
        const exporter = (await this.model.source(db)).tables.get(exporterId);
        if (!exporter) continue;
        const activity = await queueSending({ db, actor: { id: actorId, name: actorName, privileges: [] } }, exporter);
        await db.execute(sql`update millrace.export set activity_id = ${activity.id} where id = any (${idArray(ids)})`);
      }
    });
  }

  private async exporter(context: Context, id: number): Promise<Exporter> {
    const table = await this.model.table(context, id);
    if (!isExporter(table)) throw new NotFoundError(`${table.name} is not an exporter.`);
    return table;
  }
}

function sendingDue(tableId: number): RunRequest {
  return { tableId, force: false, sendsDue: true };
}

function queueSending(context: Context, { id, name }: Pick<Exporter, 'id' | 'name'>): Promise<Activity> {
  return queueActivity(context, { kind: 'run', title: `${name}, sent again`, tableId: id, request: sendingDue(id) });
}

async function lockedExport(db: Database, id: number): Promise<Export> {
  const [found] = await db.rows<Export>(
    sql`select ${EXPORT_COLUMNS} from millrace.export where id = ${id} for no key update`,
  );
  if (!found) throw new NotFoundError('There is no such export.');
  return found;
}
