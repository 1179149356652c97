import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import type { LogLevel } from '../activity/log-entry.entity.js';
import { buildRecordset, type Due, type RunState } from '../analysis/build-recordset.js';
import { checkTable } from '../analysis/check-table.js';
import { Collections } from '../collecting/collections.js';
import type { Model, Table } from '../model.js';
import type { Orders } from './orders.js';
import { pinInputs, type Building } from './pin-inputs.js';
import type { RunInput } from './reads.js';
import { replacedChanges, replacedChangesWarning } from './replaced-changes.js';

/** Builds one table's recordsets in one run, and counts them. */
export class Builder {
  readonly model: Model;
  readonly activityId: number;
  readonly startedAt: Date;
  recordsets = 0;
  records = 0;
  /** A period failed or had to wait, and the run went on without it. */
  leftUnbuilt = false;
  /** A recordset was not built, for want of files. */
  lackedFiles = false;
  /** Those of a transaction that has not ended. */
  private readonly unclosed: Collections[] = [];

  constructor(
    readonly context: Context,
    private readonly run: RunState,
    readonly table: Table,
    readonly definitionId: number,
    readonly orders: Orders,
  ) {
    this.model = run.model;
    this.activityId = run.tracker.activityId;
    this.startedAt = run.tracker.startedAt;
  }

  pin(db: Database, building: Omit<Building, 'run'> = {}): Promise<RunInput[]> {
    const run = { activityId: this.activityId, importedId: this.orders.importedId };
    return pinInputs(db, this.model, this.table, { ...building, run });
  }

  /**
   * Unless `due` has dates, both are when the run began. `db` is the pool, or a transaction from `atOnce`.
   * It gives false where a File Collector has too few files.
   */
  async build(due: Pick<Due, 'inputs'> & Partial<Due & { label: string }>, db = this.context.db): Promise<boolean> {
    const { context, run, model, table, definitionId, startedAt } = this;
    run.tracker.signal.throwIfAborted();
    const whole = { definitionId, fromDate: startedAt, toDate: startedAt, ...due };
    const { tracker, outside } = run;
    const occasion = {
      ...whole,
      context: { ...context, db },
      model,
      tracker,
      table,
      replacesId: due.replacesId ?? null,
    };
    const collections = new Collections(occasion);
    this.unclosed.push(collections);
    try {
      await collections.open(outside.collectors);
      const shortfall = collections.shortfall();
      if (!shortfall) await this.write(db, whole, collections);
      else
        await this.log(
          shortfall.level,
          `${shortfall.reason}, so ${table.name} gains no recordset${due.label ? ` for ${due.label}` : ''}.`,
        );
      this.lackedFiles ||= shortfall !== null;
      return !shortfall;
    } finally {
      if (db === context.db) await this.closeCollections();
    }
  }

  private async write(db: Database, due: Due, collections: Collections): Promise<void> {
    const { context, run, model, table } = this;
    const replaced = table.period === 'transactional' && !due.replacesId ? await replacedChanges(db, table) : 0;
    this.records += await buildRecordset({ ...context, db }, run, checkTable(model, table), due, collections);
    this.recordsets += 1;
    if (replaced > 0) await this.log('warning', replacedChangesWarning(table, replaced));
  }

  /** What `work` builds becomes visible together, or not at all. */
  atOnce(work: (db: Database) => Promise<void>): Promise<void> {
    return this.context.db
      .transaction(async (db) => {
        await this.run.tracker.attach(db);
        await work(db);
      })
      .finally(() => this.closeCollections());
  }

  private async closeCollections(): Promise<void> {
    for (const collections of this.unclosed.splice(0)) await collections.close();
  }

  log(level: LogLevel, message: string): Promise<void> {
    return this.run.tracker.log(level, message, { tableName: this.table.name });
  }

  get cancelled(): boolean {
    return this.run.tracker.signal.aborted;
  }
}
