import { describeFailure } from '../../expression/index.js';
import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { ProblemsError } from '../problem.js';
import { isPulled, pullPipes, type Pipe, type Table } from '../model.js';
import { describeRecord } from '../describe-record.js';
import { recordsAtSql } from '../storage/records.js';
import type { CheckedTable } from './checked-table.js';
import { placesOf, type PipeInput } from './plan/pipe-reader.js';
import { planTable } from './plan/plan-table.js';
import { readProbe, resetProbe } from './plan/probe.js';
import type { PlanOptions } from './plan/planner.js';
import { typeInfo } from './table-types.js';

/** Throws the error again, or where an expression caused it, one that names its place. */
export async function explained(
  db: Database,
  checked: CheckedTable,
  inputs: readonly PipeInput[],
  options: PlanOptions,
  error: unknown,
): Promise<never> {
  const cause = describeFailure(error);
  throw cause === null ? error : await explainFailure(db, checked, inputs, options, cause);
}

/** Finds the attribute and the input record that made a table's statement fail, by running it again with a probe. */
export async function explainFailure(
  db: Database,
  checked: CheckedTable,
  inputs: readonly PipeInput[],
  options: PlanOptions,
  cause: string,
): Promise<ProblemsError> {
  const { table } = checked;
  const {
    statement,
    probes,
    routines,
    placesOf: placesSql,
  } = planTable(checked, inputs, { ...options, rehearses: true, probing: true });
  await resetProbe(db);
  const probedCause = await routines
    .during(db, (attempt) => attempt.execute(sql`explain (analyze, timing off) ${statement}`))
    .then(
      () => null,
      (error: unknown) => describeFailure(error) ?? Promise.reject(error as Error),
    );
  const probed = probedCause === null ? null : await readProbe(db);
  const field = (probed && probes.fields[probed.step]) ?? { objectId: table.id, property: 'attributes' };
  const source = probed?.source ?? 0;
  const places =
    placesSql && source > 0
      ? (await routines.during(db, (again) => again.textRows(placesSql(source)))).map(([place]) => Number(place))
      : [source];
  const sentences = [(probedCause ?? cause).replace(/\.?$/, '.')];
  for (const place of places) sentences.push((await describeInput(db, checked, inputs, place)) ?? '');
  return new ProblemsError(
    `${table.name} failed.`,
    [{ tableId: table.id, ...field, message: sentences.join(' ').trim() }],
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
    return `${whichRecord(table, input.pipe)}, on pipe ${input.pipe.name}: ${describeRecord(attributes, values)}.`;
  }
  return null;
}

function whichRecord(table: Table, { multiplier, aggregates }: Pipe): string {
  if (typeInfo(table).merges && !multiplier) return "The set's first record";
  return aggregates.length > 0 ? "The group's first record" : 'The input record';
}
