import { Injectable } from '@nestjs/common';
import { Activity } from '../engine/activity/activity.entity.js';
import { LogEntry } from '../engine/activity/log-entry.entity.js';
import { Step } from '../engine/activity/step.entity.js';
import { Recordset } from '../engine/recordsets/recordset.entity.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { NOTHING, sql, type Sql } from '../platform/sql.js';
import { NotFoundError } from '../platform/user-error.js';

/** A run that catches up on unread recordsets may make thousands. */
const MOST_RECORDSETS = 100;

export type ActivityHeading = Pick<
  Activity,
  'id' | 'kind' | 'title' | 'status' | 'actorName' | 'askedAt' | 'startedAt' | 'finishedAt' | 'progress' | 'cancelAsked'
>;

export interface ListedActivity extends ActivityHeading {
  readonly errors: number;
  readonly warnings: number;
}

export interface ActivityReport {
  readonly activity: Activity;
  readonly steps: readonly Step[];
  readonly log: readonly LogEntry[];
  readonly recordsets: readonly Recordset[];
  readonly recordsetCount: number;
}

interface Page {
  readonly beforeId?: number;
  readonly limit: number;
}

/** Reads what the console shows. */
@Injectable()
export class ActivitiesService {
  list(context: Context, page: Page): Promise<ListedActivity[]> {
    requirePrivilege(context, 'design');
    return listWhere(context, sql`true`, page);
  }

  ownImports(context: Context, page: Page): Promise<ListedActivity[]> {
    requirePrivilege(context, 'edit');
    return listWhere(context, sql`kind = 'import' and actor_id = ${context.actor.id}`, page);
  }

  /** An Editor may see their own imports, and a Designer everything. */
  async find(context: Context, id: number): Promise<Activity> {
    const activity = await context.db.manager.findOneBy(Activity, { id });
    if (!activity) throw new NotFoundError(`The console has no entry ${id}.`);
    requirePrivilege(context, activity.kind === 'import' && activity.actorId === context.actor.id ? 'edit' : 'design');
    return activity;
  }

  /** The activity is read first, so one that has finished comes with all that it wrote. */
  async report(context: Context, id: number): Promise<ActivityReport> {
    const activity = await this.find(context, id);
    const { manager } = context.db;
    const where = { activityId: id };
    const steps = await manager.find(Step, { where, order: { position: 'ASC' } });
    const log = await manager.find(LogEntry, { where, order: { id: 'ASC' } });
    const [recordsets, recordsetCount] = await manager.findAndCount(Recordset, {
      where,
      order: { id: 'DESC' },
      take: MOST_RECORDSETS,
    });
    return { activity, steps, log, recordsets, recordsetCount };
  }
}

function listWhere({ db }: Context, condition: Sql, { beforeId, limit }: Page): Promise<ListedActivity[]> {
  const logged = (level: string): Sql =>
    sql`(select count(*)::integer from millrace.log_entry where activity_id = a.id and level = ${level})`;
  return db.rows<ListedActivity>(sql`
    select id, kind, title, status, progress, actor_name as "actorName", asked_at as "askedAt", started_at as "startedAt",
      finished_at as "finishedAt", cancel_asked as "cancelAsked", ${logged('error')} as errors, ${logged('warning')} as warnings
    from millrace.activity a where ${condition} ${beforeId === undefined ? NOTHING : sql`and id < ${beforeId}`}
    order by id desc limit ${limit}`);
}
