import { sql, type Sql } from '../../platform/sql.js';
import type { ScalarType } from '../../platform/value-type.js';
import { typesOf, type ComparisonNode } from '../checked.js';
import { familyOf, joinTypes, scalarType } from '../types.js';
import type { Emitter } from './emitter.js';
import { truth, type Value } from './value.js';

export interface TypedSql {
  readonly sql: Sql;
  readonly type: ScalarType | 'null';
}

const OPERATORS = { '==': sql`=`, '<': sql`<`, '<=': sql`<=`, '>': sql`>`, '>=': sql`>=` };

/** Null when either side is null, and so fit for an index or a hash join. The types must be `comparable`. */
export function emitComparison(operator: keyof typeof OPERATORS, left: TypedSql, right: TypedSql): Sql {
  if (left.type === 'null' || right.type === 'null') return sql`null::boolean`;
  return compare(left, OPERATORS[operator], right);
}

/** Whether the value equals any element of an array, whose `type` is that of its elements. */
export function emitMembership(value: TypedSql, array: TypedSql): Sql {
  if (array.type === 'null') return sql`null::boolean`;
  // `coalesce` keeps a subquery from being read as a list of rows.
  const elements =
    array.type === 'datetime' && value.type === 'date' ? sql`(${array.sql})::date[]` : sql`coalesce(${array.sql})`;
  return sql`(${side(value, array)} = any (${elements}))`;
}

/** The language's own comparison, which is never null. */
export function comparison(emitter: Emitter, node: ComparisonNode): Value {
  if ([node.left, node.right].some((each) => joinTypes(typesOf(each)) === 'any'))
    return taggedComparison(emitter, node);
  const [left, right] = [emitter.value(node.left), emitter.value(node.right)];
  const [a, b] = [typed(left), typed(right)];
  const neverNull = left.neverNull === true && right.neverNull === true;
  if (node.operator !== '==' && node.operator !== '!=') {
    const test = emitComparison(node.operator, a, b);
    return truth(neverNull ? test : sql`(${test} is true)`);
  }
  const equal =
    left.type === 'null' || right.type === 'null'
      ? sql`(${left.sql} is null and ${right.sql} is null)`
      : compare(a, neverNull ? sql`=` : sql`is not distinct from`, b);
  return truth(node.operator === '==' ? equal : sql`(not ${equal})`);
}

function taggedComparison(emitter: Emitter, { operator, left, right }: ComparisonNode): Value {
  const orders = operator !== '==' && operator !== '!=';
  const order = sql`millrace.tagged_compare(${emitter.value(left, 'any').sql}, ${emitter.value(right, 'any').sql}, ${orders})`;
  return truth(sql`((${order} ${operator === '!=' ? sql`<>` : OPERATORS[operator]} 0) is true)`);
}

function typed(value: Value): TypedSql {
  return { sql: value.sql, type: scalarType(value.type) };
}

function compare(left: TypedSql, operator: Sql, right: TypedSql): Sql {
  return sql`(${side(left, right)} ${operator} ${side(right, left)})`;
}

function side(value: TypedSql, other: TypedSql): Sql {
  if (familyOf(value.type) === 'text') return sql`(${value.sql}) collate "C"`;
  return value.type === 'datetime' && other.type === 'date' ? sql`(${value.sql})::date` : sql`(${value.sql})`;
}
