import { emitFailure, readsRecord } from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { conditionsOf } from '../../filter/filter.js';
import { operandOf } from '../../filter/operand.js';
import { unavailable } from './base.js';
import { PipeReader, type PipeInput } from './pipe-reader.js';
import type { Planner } from './planner.js';

/** Fails the run, before anything is computed, unless the pipe gives a record. */
export function expectData(planner: Planner, input: PipeInput): void {
  const { pulled, probes, routines } = planner;
  const pull = pulled.pipes.find(({ reader }) => reader.pipe === input.pipe);
  const relation = pull ? (): Sql => pulled.given(pull) : candidatesOf(planner, input);
  const refusal = emitFailure(sql`'Data Expected is ticked, but the pipe gave no records'`, sql`text`);
  const failure = probes.around({ objectId: input.pipe.id, property: 'dataExpected' }, refusal, sql`0`);
  routines.first(() => sql`select ${failure} where not exists (select from ${relation()})`);
}

/** A look-up's filter counts only where it is the same for every record. */
function candidatesOf(planner: Planner, input: PipeInput): () => Sql {
  const { pipe } = input;
  const { expressions } = planner.checked;
  const reader = new PipeReader(input);
  const isConstant = conditionsOf(pipe.filter)
    .flatMap((each) => (each.expression === null ? [] : [expressions.get(each)]))
    .every((each) => each && !readsRecord(each));
  const filter = isConstant
    ? reader.filter((condition) => {
        const expression = expressions.get(condition) ?? unavailable();
        return operandOf(expression, planner.constant(pipe, expression));
      })
    : sql`true`;
  return () => sql`${reader.relation()} where ${filter}`;
}
