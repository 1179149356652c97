import { Inject, Injectable } from '@nestjs/common';
import { UsersService } from '../access/users.service.js';
import { Activity } from '../engine/activity/activity.entity.js';
import { endAbandonedActivities } from '../engine/activity/cancel.js';
import { finish, perform, queueActivity } from '../engine/activity/perform.js';
import type { Tracker } from '../engine/activity/tracker.js';
import { publishLatest } from '../engine/publishing/with-published.js';
import { dropDiscarded } from '../engine/storage/discard.js';
import { indexSegment, reindexLater } from '../engine/storage/indexes.js';
import { TableBusyError } from '../engine/storage/table-locks.js';
import { ImportsService } from '../import/imports.service.js';
import { removeOldUploads } from '../import/tidy-files.js';
import { ModelService } from '../model/model.service.js';
import { CLI_ACTOR } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { freeAbandonedJobs } from '../platform/jobs/abandoned.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { RunsService } from '../run/runs.service.js';
import { Work } from './work.js';

const RECOVER_SECONDS = 3;
const TIDY_SECONDS = 15;

/** What a worker does with each job. */
@Injectable()
export class JobsService {
  constructor(
    private readonly db: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly users: UsersService,
    private readonly model: ModelService,
    readonly work: Work,
    runs: RunsService,
    imports: ImportsService,
  ) {
    work.performs('run', (...given) => runs.perform(...given));
    work.performs('import', (...given) => imports.perform(...given));
    work.repeats(RECOVER_SECONDS, () => this.recover());
    work.repeats(TIDY_SECONDS, () => this.tidy());
  }

  /** A refusal ends the job, since the activity has recorded it. `signal` says that the worker is stopping. */
  async activity(id: number, signal: AbortSignal): Promise<void> {
    const activity = await this.db.manager.findOneBy(Activity, { id });
    if (activity?.status !== 'queued') return;
    const began = Date.now();
    try {
      await this.perform(activity, signal);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    const { kind, status } = (await this.db.manager.findOneBy(Activity, { id })) ?? activity;
    faultLog.info({ activityId: id, kind, status, milliseconds: Date.now() - began }, 'An activity ended');
  }

  indexSegment(id: number): Promise<void> {
    return indexSegment(this.db, id);
  }

  /** Takes up what a process left when it died or lost the database. */
  async recover(): Promise<void> {
    await endAbandonedActivities(this.db);
    await freeAbandonedJobs(this.db);
  }

  async tidy(): Promise<void> {
    await dropDiscarded(this.db);
    await reindexLater(this.db);
    await removeOldUploads(this.db, this.settings);
  }

  private async perform(activity: Activity, signal: AbortSignal): Promise<void> {
    const { id, kind, actorId } = activity;
    if (kind === 'publish') return perform(this.db, id, (tracker) => this.publish(tracker, activity, signal));
    // With the privileges that the user holds now, not those of when they asked.
    const actor = actorId === null ? CLI_ACTOR : await this.users.actor(actorId);
    if (!actor)
      return finish(this.db, id, 'failed', { message: 'The account that asked for it no longer exists.', details: [] });
    return this.work.performerOf(kind)({ actor, db: this.db }, activity, { signal });
  }

  private async publish(tracker: Tracker, activity: Activity, stopping: AbortSignal): Promise<void> {
    const { kind, title, tableId, request, actorId, actorName } = activity;
    for (let waits = 0; ; waits++) {
      try {
        await publishLatest(this.db, this.model.source, tableId ?? 0, stopping);
        return await tracker.log('info', 'Published.');
      } catch (error) {
        if (!(error instanceof TableBusyError)) throw error;
        if (stopping.aborted) {
          const actor = { id: actorId, name: actorName, privileges: [] };
          await queueActivity({ actor, db: this.db }, { kind, title, tableId, request });
          return tracker.log('info', 'The worker is stopping, so publishing has been queued again.');
        }
        if (waits === 0)
          await tracker.log('info', 'Waiting for a run, an import or a download that is using the table.');
      }
    }
  }
}
