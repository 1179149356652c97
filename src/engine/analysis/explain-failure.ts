import { describeFailure } from '../../expression/index.js';
import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { ProblemsError } from '../problem.js';
import { isPulled, pullPipes } from '../model.js';
import { describeRecord } from '../describe-record.js';
import { recordsAtSql } from '../storage/records.js';
import type { CheckedTable } from './checked-table.js';
import { placesOf, type PipeInput } from './plan/pipe-reader.js';
import { planTable } from './plan/plan-table.js';
import { readProbe, resetProbe } from './plan/probe.js';
import type { PlanOptions } from './plan/planner.js';
import { typeInfo } from './table-types.js';

/** Finds the attribute and the input record that made a table's statement fail, by running it again with a probe. */
export async function explainFailure(
  db: Database,
  checked: CheckedTable,
  inputs: readonly PipeInput[],
  options: PlanOptions,
  cause: string,
): Promise<ProblemsError> {
  const { table } = checked;
  const { statement, fields, routines } = planTable(checked, inputs, { ...options, rehearses: true, probing: true });
  await resetProbe(db);
  const probedCause = await routines
    .during(db, (attempt) => attempt.execute(sql`explain (analyze, timing off) ${statement}`))
    .then(
      () => null,
      (error: unknown) => describeFailure(error) ?? Promise.reject(error as Error),
    );
  const probed = probedCause === null ? null : await readProbe(db);
  const field = (probed && fields[probed.step]) ?? { objectId: table.id, property: 'attributes' };
  const record = probed && (await describeInput(db, checked, inputs, probed.source));
  const sentences = [(probedCause ?? cause).replace(/\.?$/, '.'), ...(record ? [record] : [])];
  return new ProblemsError(
    `${table.name} failed.`,
    [{ tableId: table.id, ...field, message: sentences.join(' ') }],
    () => table,
  );
}

async function describeInput(
  db: Database,
  { table }: CheckedTable,
  inputs: readonly PipeInput[],
  source: number,
): Promise<string | null> {
  if (source > 0 && pullPipes(table).length === 0) return `It was element ${source} of the Input Multiplier.`;
  let place = source;
  for (const input of inputs.filter(({ pipe }) => isPulled(pipe))) {
    if (place < 1 || place > placesOf(input)) {
      place -= placesOf(input);
      continue;
    }
    const { pinned, attributes } = input;
    const [[, , , ...values] = []] = await db.textRows(
      recordsAtSql(pinned, attributes, [pinned.firstVersion + place - 1]),
    );
    const which = typeInfo(table).merges ? "The set's first record" : 'The input record';
    return `${which}, on pipe ${input.pipe.name}: ${describeRecord(attributes, values)}.`;
  }
  return null;
}
