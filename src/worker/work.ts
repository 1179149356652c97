import { Global, Injectable, Module } from '@nestjs/common';
import type { Activity, ActivityKind } from '../engine/activity/activity.entity.js';
import type { Watcher } from '../engine/activity/tracker.js';
import type { Context } from '../platform/context.js';

/** Does a queued activity, inside `perform`. The context holds the pool, and the user who asked. */
export type Performer = (context: Context, activity: Activity, watcher: Watcher) => Promise<void>;

/** `stopping` is aborted when the worker is asked to stop, and it then waits for the chore to end. */
export type Chore = (stopping: AbortSignal) => Promise<unknown>;

/** What workers do. A service adds its part in its constructor. */
@Injectable()
export class Work {
  private readonly performers = new Map<ActivityKind, Performer>();
  readonly chores: { readonly seconds: number; readonly chore: Chore }[] = [];

  performs(kind: ActivityKind, performer: Performer): void {
    this.performers.set(kind, performer);
  }

  performerOf(kind: ActivityKind): Performer {
    const performer = this.performers.get(kind);
    if (!performer) throw new Error(`Nothing performs an activity of the kind ${kind}`);
    return performer;
  }

  /** Every worker does it at its start, and again this long after each time has ended. It takes no job's slot. */
  repeats(seconds: number, chore: Chore): void {
    this.chores.push({ seconds, chore });
  }
}

@Global()
@Module({ providers: [Work], exports: [Work] })
export class WorkModule {}
