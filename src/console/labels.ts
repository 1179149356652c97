import type { ActivityKind, ActivityStatus } from '../engine/activity/activity.entity.js';
import type { StepStatus } from '../engine/activity/step.entity.js';

/** An export is a step of a run, and a run of an exporter itself is listed as one. */
export type ListedKind = ActivityKind | 'export';

export const KINDS: Record<ListedKind, { label: string; icon: string }> = {
  run: { label: 'Run', icon: 'play' },
  import: { label: 'Import', icon: 'upload' },
  publish: { label: 'Publish', icon: 'database' },
  rollback: { label: 'Rollback', icon: 'undo-2' },
  restore: { label: 'Restore', icon: 'redo-2' },
  copy: { label: 'Copy', icon: 'copy' },
  prune: { label: 'Retention', icon: 'trash-2' },
  export: { label: 'Export', icon: 'send' },
  taskPlan: { label: 'Task Plan', icon: 'calendar-clock' },
  mail: { label: 'Mail', icon: 'mail' },
};

export const BADGES: Record<ActivityStatus | StepStatus | 'cancelling', { label: string; tone?: string; busy?: true }> =
  {
    queued: { label: 'Queued' },
    waiting: { label: 'Waiting' },
    running: { label: 'Running', tone: 'info', busy: true },
    cancelling: { label: 'Cancelling', tone: 'warning', busy: true },
    complete: { label: 'Complete', tone: 'success' },
    skipped: { label: 'Up to date' },
    failed: { label: 'Failed', tone: 'error' },
    cancelled: { label: 'Cancelled', tone: 'warning' },
    notRun: { label: 'Not run' },
  };
