import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import type { ActivityFile, NotedFile } from './activity-file.entity.js';
import { INTERRUPTED } from './failure.js';
import type { LogDetails, LogLevel } from './log-entry.entity.js';
import { stillWritingSql } from './liveness.js';
import { printable } from './printable.js';
import { StepNotes, type StepChange } from './step-notes.js';
import { Step } from './step.entity.js';

/** Someone at a terminal, who sees the work as it goes and may interrupt it. */
export interface Watcher {
  readonly signal?: AbortSignal;
  onLog?(level: LogLevel, message: string): void;
  onProgress?(fraction: number): void;
}

/** An activity's line to the console. It writes outside the work's transactions, so what it says outlives a failure. */
export class Tracker {
  fraction = 0;
  /** A run keeps to that of the model that it began with. Unset, it is the system's as it now stands. */
  timeZone: string | null = null;
  /** The table to name if the work fails. */
  failedTable: string | undefined;
  readonly signal: AbortSignal;
  readonly steps: StepNotes;
  private readonly canceller = new AbortController();
  private plannedSteps = 0;

  constructor(
    /** The pool. */
    readonly db: Database,
    readonly activityId: number,
    readonly startedAt: Date,
    private readonly watcher: Watcher,
  ) {
    this.steps = new StepNotes(db, activityId);
    this.signal = AbortSignal.any([this.canceller.signal, ...(watcher.signal ? [watcher.signal] : [])]);
  }

  async log(level: LogLevel, message: string, details: LogDetails = {}): Promise<void> {
    this.watcher.onLog?.(level, message);
    const { tableName = null, standsFor = null } = details;
    await this.steps.save(sql`insert into millrace.log_entry (activity_id, level, message, table_name, stands_for)
      values (${this.activityId}, ${level}, ${printable(message)}, ${tableName}, ${standsFor && JSON.stringify(standsFor)})`);
  }

  /** For the console, and for `_file` in a notification. Any number take one statement. */
  async noteFiles(direction: ActivityFile['direction'], files: readonly NotedFile[]): Promise<void> {
    const rows = files.map(
      ({ name, path, size, records }) =>
        sql`(${this.activityId}, ${direction}, ${printable(name)}, ${path}, ${size}, ${records})`,
    );
    if (rows.length === 0) return;
    await this.db.execute(
      sql`insert into millrace.activity_file (activity_id, direction, name, path, size, records) values ${join(rows)}`,
    );
  }

  progress(fraction: number): void {
    this.fraction = fraction;
    this.watcher.onProgress?.(fraction);
  }

  async planSteps(tables: readonly { id: number; name: string }[]): Promise<void> {
    const { activityId } = this;
    const steps = tables.map(({ id, name }) => ({
      activityId,
      tableId: id,
      tableName: name,
      position: this.plannedSteps++,
    }));
    await this.db.manager.insert(
      Step,
      steps.map((step) => ({ ...step, status: 'waiting' as const })),
    );
  }

  /** How a step has ended is stored at once. That it is running, and its statement, wait for the next check-in. */
  async updateStep(tableId: number, change: StepChange): Promise<void> {
    this.steps.note(tableId, change);
    if (change.status && change.status !== 'running') await this.steps.save();
  }

  /**
   * Makes the transaction's statements stop when the activity is cancelled, or when its process dies, and gives them
   * the system's time zone, and the activity's start as the time of `now()` and `today()`.
   */
  async attach(transaction: Database): Promise<void> {
    this.signal.throwIfAborted();
    await transaction.execute(
      sql`set local application_name = ${this.connectionName}; set local client_connection_check_interval = 500;
        set local millrace.started_at = ${this.startedAt.toISOString()};
        select set_config('TimeZone', coalesce(${this.timeZone}, time_zone), true), ${stillWritingSql(this.activityId)}
        from millrace.system`,
    );
    const isEnded = sql`select from millrace.activity where id = ${this.activityId} and finished_at is not null`;
    if ((await transaction.execute(isEnded)) > 0) throw new UserError(INTERRUPTED);
  }

  /** Stops the work, as cancelling does. */
  interrupt(): void {
    this.canceller.abort();
  }

  /** Shows the progress, and acts on a request to cancel. */
  async checkIn(): Promise<void> {
    const { cancel } = await this.db.row<{ cancel: boolean }>(
      sql`update millrace.activity set progress = ${this.fraction} where id = ${this.activityId} returning cancel_asked as cancel`,
    );
    if (cancel) this.canceller.abort();
    if (!this.signal.aborted) return this.steps.save();
    await this.db.execute(sql`
      select pg_cancel_backend(pid) from pg_stat_activity
      where datname = current_database() and application_name = ${this.connectionName}
        and state = 'active' and query not like 'ROLLBACK%'`);
  }

  private get connectionName(): string {
    return `millrace activity ${this.activityId}`;
  }
}
