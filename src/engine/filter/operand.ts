import { listOf, scalarType, type CheckedExpression, type TypedSql, type Use } from '../../expression/index.js';
import type { Sql } from '../../platform/sql.js';
import { COMPARATORS } from './comparators.js';
import type { Condition } from './filter.js';

/** What a condition's expression gives. A list is an array, and `type` is then that of its elements. */
export interface Operand extends TypedSql {
  readonly isList?: boolean;
}

/** How a condition's expression is to be checked. */
export function operandUse({ comparator }: Condition): Use {
  return { as: COMPARATORS[comparator].takes === 'many' ? 'list' : 'value' };
}

/** Null for a list that mixes types. */
export function operandType({ type, use, root }: CheckedExpression): TypedSql['type'] | null {
  if (use.as !== 'list') return type;
  const elements = listOf(root).type;
  return elements === 'any' ? null : scalarType(elements);
}

export function operandOf(expression: CheckedExpression, value: Sql): Operand {
  return { sql: value, type: operandType(expression) ?? 'null', isList: expression.use.as === 'list' };
}
