import { BadRowsError, place, shown } from '../../formats/file-problems.js';
import { MAX_PROBLEMS, MAX_REJECTED_ROWS } from '../../formats/limits.js';
import { addRejection, tooManyRejected } from '../../formats/load-pass.js';
import type { Context } from '../../platform/context.js';
import { join, sql } from '../../platform/sql.js';
import { fillSegment, RuleError, ruleFailures, type RuleFailure } from '../changes/rules.js';
import type { Model, Table } from '../model.js';
import { segmentTable } from '../storage/physical.js';

/** A row may fail several rules, so the limit on rejected rows is not one on failures. */
const MOST_FAILURES = 5 * MAX_REJECTED_ROWS;

export interface Staged {
  readonly segmentId: number;
  readonly fileName: string;
  /** With it, records that break a rule are taken out and added here. Without it, they fail the import. */
  readonly rejections?: Map<number, string>;
}

/** Applies the table's Defaults and holds its rules. Gives the segment that then has the records, and how many went. */
export async function holdRules(
  context: Context,
  model: Model,
  table: Table,
  staged: Staged,
): Promise<{ segmentId: number; removed: number }> {
  const { fileName, rejections } = staged;
  const refusal = (failures: readonly RuleFailure[]): BadRowsError =>
    new BadRowsError(
      fileName,
      failures.map((failure) => `${place(fileName, failure.position, failure.attribute.name)}: ${problemOf(failure)}`),
    );
  try {
    const segmentId = await fillSegment(context, model, table, staged.segmentId);
    const records = sql`select * from ${segmentTable(segmentId)}`;
    const failures = await ruleFailures(context, model, table, records, rejections ? MOST_FAILURES : MAX_PROBLEMS);
    if (failures.length === 0) return { segmentId, removed: 0 };
    if (!rejections) throw refusal(failures);
    for (const each of failures) addRejection(rejections, each.position, problemOf(each), each.attribute.name);
    if (rejections.size > MAX_REJECTED_ROWS || failures.length === MOST_FAILURES) throw tooManyRejected(fileName);
    const lines = join([...new Set(failures.map(({ position }) => position))]);
    const removed = await context.db.execute(sql`delete from ${segmentTable(segmentId)} where _position in (${lines})`);
    return { segmentId, removed };
  } catch (error) {
    throw error instanceof RuleError ? refusal(error.failures) : error;
  }
}

function problemOf({ value, reason }: RuleFailure): string {
  return `${value === null ? 'it' : shown(value)} ${reason}${/[.!?]$/.test(reason) ? '' : '.'}`;
}
