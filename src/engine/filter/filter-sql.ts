import type { TypedSql } from '../../expression/index.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import type { ScalarType } from '../../platform/value-type.js';
import { COMPARATORS, type Comparator } from './comparators.js';
import type { Condition, Filter } from './filter.js';
import { readLiteral } from './literal.js';

export interface FilterBindings {
  attribute(attributeId: number): { sql: Sql; type: ScalarType };
  expression(condition: Condition): TypedSql;
}

/** A checked filter as a SQL condition. A group with no terms lets everything pass. */
export function filterSql(filter: Filter | null, bindings: FilterBindings): Sql {
  if (!filter || filter.terms.length === 0) return sql`true`;
  const terms = filter.terms.map((term) =>
    'terms' in term ? filterSql(term, bindings) : conditionSql(term, bindings),
  );
  return sql`(${join(terms, filter.match === 'all' ? sql`) and (` : sql`) or (`)})`;
}

function conditionSql(condition: Condition, bindings: FilterBindings): Sql {
  const comparator: Comparator = COMPARATORS[condition.comparator];
  const value = bindings.attribute(condition.attributeId);
  const operands =
    condition.expression === null
      ? condition.values.map((text) => checkedLiteral(text, value.type))
      : [bindings.expression(condition)];
  return condition.ignoreCase
    ? comparator.test(folded(value), ...operands.map(folded))
    : comparator.test(value, ...operands);
}

function checkedLiteral(text: string, against: ScalarType): TypedSql {
  const literal = readLiteral(text, against);
  if ('reason' in literal) throw new Error(`An unchecked literal: ${text}`);
  return literal;
}

/** Under "C", only ASCII letters would change case. */
function folded(text: TypedSql): TypedSql {
  return { sql: sql`(lower((${text.sql})::text collate "und-x-icu") collate "C")`, type: 'string' };
}
