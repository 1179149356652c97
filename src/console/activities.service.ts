import { Injectable } from '@nestjs/common';
import { ActivityFile } from '../engine/activity/activity-file.entity.js';
import { Activity } from '../engine/activity/activity.entity.js';
import { LogEntry, type LogLevel } from '../engine/activity/log-entry.entity.js';
import { Step } from '../engine/activity/step.entity.js';
import { tallyOf, withParts, type Tally } from '../engine/activity/tally.js';
import type { Model } from '../engine/model.js';
import { Recordset } from '../engine/recordsets/recordset.entity.js';
import { listExports, type ListedExport } from '../exporter/listing.js';
import { barredIds, isAboutViewable, mayQuoteHidden, subjectOf, WITHHELD } from '../permissions/withheld.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { requirePermission } from '../platform/permissions.js';
import { NOTHING, sql, type Sql } from '../platform/sql.js';
import { NotFoundError } from '../platform/user-error.js';
import type { ActivityHeading } from './activity-heading.js';
import { conditionOf, type ConsoleSearch } from './search.js';

/** A run that catches up on unread recordsets may make thousands. */
const MOST_RECORDSETS = 100;
const MOST_EXPORTS = 100;
const MOST_FILES = 100;
const MOST_PARTS = 500;
const MOST_LOG_ENTRIES = 2000;

export type ListedActivity = ActivityHeading & Tally & { readonly isExport: boolean };

/** `isWithheld` says that its messages may quote a table which the actor may not view. */
export type FoundActivity = Activity & { readonly isWithheld?: boolean };

export interface ActivityReport {
  readonly activity: FoundActivity;
  readonly steps: readonly Step[];
  /** The task plan that it is part of, and the work that a task plan has done. */
  readonly parent: Activity | null;
  readonly parts: readonly ListedActivity[];
  readonly tally: Tally;
  readonly log: readonly LogEntry[];
  readonly logCount: number;
  readonly files: readonly ActivityFile[];
  readonly fileCount: number;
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
  list(context: Context, page: Page, search: ConsoleSearch = {}): Promise<ListedActivity[]> {
    requirePrivilege(context, 'design');
    return listWhere(context, conditionOf(search), page);
  }

  ownImports(context: Context, page: Page): Promise<ListedActivity[]> {
    requirePrivilege(context, 'edit');
    return listWhere(context, sql`kind = 'import' and actor_id = ${context.actor.id}`, page);
  }

  /** An Editor may see their own imports, and a Designer all that is about what they may view. */
  async find(context: Context, id: number): Promise<FoundActivity> {
    const activity = await context.db.manager.findOneBy(Activity, { id });
    if (!activity) throw new NotFoundError(`The console has no entry ${id}.`);
    requirePrivilege(context, activity.kind === 'import' && activity.actorId === context.actor.id ? 'edit' : 'design');
    requirePermission(context, 'view', subjectOf(activity));
    if (!(await mayQuoteHidden(context.db, context.actor, sql`array[${id}]`))) return activity;
    return Object.assign(activity, {
      isWithheld: true,
      failure: activity.failure && { message: WITHHELD, details: [] },
    });
  }

  /** The activity is read first, so one that has finished comes with all that it wrote. */
  async report(context: Context, id: number, level?: LogLevel): Promise<ActivityReport> {
    const activity = await this.find(context, id);
    const { manager } = context.db;
    const where = { activityId: id };
    const steps = await manager.find(Step, { where, order: { position: 'ASC' } });
    const parent = activity.parentId === null ? null : await manager.findOneBy(Activity, { id: activity.parentId });
    // A plan's failure may be that of another of its runs.
    if (parent) parent.failure = null;
    const parts = (await listWhere(context, sql`parent_id = ${id}`, { limit: MOST_PARTS })).reverse();
    const tally = await context.db.row<Tally>(tallyOf(sql`array[${id}]`));
    if (activity.isWithheld) {
      const log = [manager.create(LogEntry, { level: 'info', message: WITHHELD, time: activity.askedAt })];
      const nothing = { files: [], fileCount: 0, recordsets: [], recordsetCount: 0 };
      return { activity, parent, parts, tally, steps: [], log, logCount: 1, ...nothing };
    }
    // Its end says how the work ended, so that is the part to keep.
    const [log, logCount] = await manager.findAndCount(LogEntry, {
      where: { ...where, ...(level && { level }) },
      order: { id: 'DESC' },
      take: MOST_LOG_ENTRIES,
    });
    log.reverse();
    const [files, fileCount] = await manager.findAndCount(ActivityFile, {
      where: [id, ...parts.map((part) => part.id)].map((activityId) => ({ activityId })),
      order: { id: 'ASC' },
      take: MOST_FILES,
    });
    const [recordsets, recordsetCount] = await manager.findAndCount(Recordset, {
      where,
      order: { id: 'DESC' },
      take: MOST_RECORDSETS,
    });
    return { activity, parent, parts, tally, steps, log, logCount, files, fileCount, recordsets, recordsetCount };
  }

  /** The exports that it sent or made due. Only a Designer sees them. */
  async exports(context: Context, model: Model, { id }: Activity): Promise<ListedExport[]> {
    if (!context.actor.privileges.includes('design')) return [];
    const own = sql`(activity_id = ${id} or caused_by = ${id}) and exporter_id <> all (${barredIds(context.actor, 'inspect')})`;
    return listExports(context.db, model, own, MOST_EXPORTS);
  }

  /** The whole log as text, with that of a task plan's work, and the files read and written. */
  async logText(context: Context, id: number): Promise<string> {
    if ((await this.find(context, id)).isWithheld) return `${WITHHELD}\n`;
    const own = sql`activity_id in (${withParts(sql`array[${id}]`)})`;
    const entries = await context.db.textRows(sql`
      select to_char(time at time zone (select time_zone from millrace.system), 'YYYY-MM-DD HH24:MI:SS'), level, message
      from millrace.log_entry where ${own} order by id`);
    const files = await context.db.textRows(sql`
      select direction, coalesce(path, name), size::bigint || ' bytes', records::bigint || ' records'
      from millrace.activity_file where ${own} order by id`);
    return [...entries, ...files].map((row) => `${row.join('\t').trimEnd()}\n`).join('');
  }
}

function listWhere({ db, actor }: Context, condition: Sql, { beforeId, limit }: Page): Promise<ListedActivity[]> {
  return db.rows<ListedActivity>(sql`
    select id, kind, title, status, progress, actor_name as "actorName", asked_at as "askedAt", started_at as "startedAt",
      finished_at as "finishedAt", cancel_asked as "cancelAsked", tally.*,
      exists (select from millrace.export where activity_id = a.id and exporter_id = a.table_id) as "isExport"
    from (select * from millrace.activity a
      where ${condition} and ${isAboutViewable(actor)} ${beforeId === undefined ? NOTHING : sql`and id < ${beforeId}`} order by id desc limit ${limit}) a,
      lateral (${tallyOf(sql`array[a.id]`)}) tally
    order by id desc`);
}
