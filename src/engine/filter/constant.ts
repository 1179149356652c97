import { sql } from '../../platform/sql.js';
import { storageType } from '../../platform/value-type.js';
import type { Computed, Evaluator } from '../analysis/evaluator.js';
import { arrayText } from '../changes/listed.js';
import { conditionsOf, type Condition, type Filter } from './filter.js';
import { operandUse, type Operand } from './operand.js';

/** An Integer can be too long for 64 bits, but against one that is not, only a `bigint` lets an index serve. */
const BIGINT_LENGTH = 18;

/** What each of a filter's expressions gives, written out. PostgreSQL hashes a list only then, and would otherwise be quadratic. */
export async function constantsOf(
  evaluator: Evaluator,
  subject: string,
  filter: Filter | null,
): Promise<(condition: Condition) => Operand> {
  const operands = new Map<Condition, Operand>();
  for (const condition of conditionsOf(filter)) {
    if (condition.expression !== null)
      operands.set(condition, constant(await evaluator.compute(subject, condition.expression, operandUse(condition))));
  }
  return (condition) => operands.get(condition) as Operand;
}

function constant(computed: Computed): Operand {
  const { type } = computed;
  const isList = 'items' in computed;
  const texts = isList ? computed.items : [computed.value];
  const isWide = type === 'integer' && texts.some((text) => (text?.length ?? 0) > BIGINT_LENGTH);
  const stored = storageType({ type: type === 'null' ? 'string' : isWide ? 'decimal' : type });
  return { sql: isList ? sql`${arrayText(texts)}::${stored}[]` : sql`${computed.value}::${stored}`, type, isList };
}
