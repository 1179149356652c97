import pLimit from 'p-limit';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import type { Step } from './step.entity.js';

export type StepChange = Partial<Pick<Step, 'status' | 'records' | 'milliseconds' | 'statement'>>;

/** What is still to be stored about an activity's steps. A quick step then takes one commit, not one for each change. */
export class StepNotes {
  private readonly unsaved = new Map<number, StepChange>();
  /** Or a step's start could be stored after its end. */
  private readonly inOrder = pLimit(1);

  constructor(
    private readonly db: Database,
    private readonly activityId: number,
  ) {}

  note(tableId: number, change: StepChange): void {
    this.unsaved.set(tableId, { ...this.unsaved.get(tableId), ...change });
  }

  /** Stores what has been noted, in one commit with the `others`. */
  save(...others: Sql[]): Promise<void> {
    return this.inOrder(async () => {
      const noted = [...this.unsaved];
      const statements = [...noted.map(([tableId, change]) => this.updateSql(tableId, change)), ...others];
      if (statements.length > 0) await this.db.prepared(join(statements, sql`;`));
      for (const [tableId, change] of noted) if (this.unsaved.get(tableId) === change) this.unsaved.delete(tableId);
    });
  }

  private updateSql(tableId: number, { status, records, milliseconds, statement }: StepChange): Sql {
    return sql`update millrace.step set status = coalesce(${status ?? null}, status),
      records = coalesce(${records ?? null}, records), milliseconds = coalesce(${milliseconds ?? null}, milliseconds),
      statement = coalesce(${statement ?? null}, statement)
      where activity_id = ${this.activityId} and table_id = ${tableId}`;
  }
}
