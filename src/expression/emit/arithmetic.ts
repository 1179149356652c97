import { join, sql, type Sql } from '../../platform/sql.js';
import type { ArithmeticNode, ValueNode } from '../checked.js';
import type { Type } from '../types.js';
import { convert } from './conversion.js';
import type { Emitter } from './emitter.js';
import { constant, derived, orElse, type Value } from './value.js';

/** PostgreSQL gives a quotient or a power at least as many places as its operands have. Adding this makes that 20. */
const TWENTY_PLACES = sql`0.00000000000000000000`;

export interface Term {
  readonly value: Value;
  readonly subtracts?: boolean;
}

export function arithmetic(emitter: Emitter, node: ArithmeticNode): Value {
  const { operator, type } = node;
  if (operator === '+' || operator === '-') return add(emitter, termsOf(emitter, node, type), type);
  const written = emitter.value(node.left, type);
  const right = emitter.value(node.right, type);
  const left = emitter.unfolded(written, right);
  switch (operator) {
    case '*':
      return derived(sql`(${left.sql} * ${right.sql})`, type, left, right);
    case '/':
      return divide(left, right);
    case '%':
      return remainder(left, right);
    case '^':
      return power(left, right);
  }
}

/** Both are Decimals, or both Floats. */
export function divide(left: Value, right: Value): Value {
  const exact = sql`trim_scale((${left.sql} + ${TWENTY_PLACES}) / ${right.sql})`;
  return derived(left.type === 'float' ? sql`(${left.sql} / ${right.sql})` : exact, left.type, left, right);
}

/** As `/` divides two numbers. */
export function emitQuotient(left: Sql, right: Sql, areFloats: boolean): Sql {
  const type = areFloats ? 'float' : 'decimal';
  return divide({ sql: left, type }, { sql: right, type }).sql;
}

function power(left: Value, right: Value): Value {
  const exact = sql`trim_scale(power(${left.sql} + ${TWENTY_PLACES}, ${right.sql}))`;
  return derived(left.type === 'float' ? sql`power(${left.sql}, ${right.sql})` : exact, left.type, left, right);
}

function remainder(left: Value, right: Value): Value {
  if (left.type === 'float') return convert(remainder(convert(left, 'decimal'), convert(right, 'decimal')), 'float');
  return derived(sql`(${left.sql} % ${right.sql})`, left.type, left, right);
}

/** `a + b - c` is one sum of three terms, so that no partial sum is written twice. */
function termsOf(emitter: Emitter, node: ValueNode, type: Type): Term[] {
  if (node.kind !== 'arithmetic' || node.type !== type || (node.operator !== '+' && node.operator !== '-')) {
    return [{ value: emitter.value(node, type) }];
  }
  const earlier = termsOf(emitter, node.left, type);
  return [...earlier, { value: emitter.value(node.right, type), subtracts: node.operator === '-' }];
}

/** Null counts as 0, unless every term is null. There is at least one term, and the first is added. */
export function add(emitter: Emitter, written: readonly Term[], type: Type): Value {
  const neverNull = written.some(({ value }) => value.neverNull);
  const terms = written.map((term, index) => {
    const value = neverNull ? term.value : emitter.share(term.value);
    return { ...term, value: index === 0 ? emitter.unfolded(value, written[1]?.value) : value };
  });
  const total = (parts: readonly Term[]): Value['sql'] => {
    const signed = parts.map(({ value, subtracts }, index) =>
      index === 0 ? value.sql : sql`${subtracts ? sql`-` : sql`+`} ${value.sql}`,
    );
    return sql`(${join(signed, sql` `)})`;
  };
  const zeroed = total(terms.map((term) => ({ ...term, value: orElse(term.value, constant('0', type)) })));
  if (neverNull) return { sql: zeroed, type, neverNull };

  // The plain sum comes first: where nothing is null, nothing else is computed.
  const each = terms.map(({ value, subtracts }) => (subtracts ? sql`- ${value.sql}` : value.sql));
  const anyKnown = sql`coalesce(${join(terms.map(({ value }) => value.sql))}) is not null`;
  const withNulls = terms.length <= 2 ? join(each) : sql`case when ${anyKnown} then ${zeroed} end`;
  return { sql: sql`coalesce(${total(terms)}, ${withNulls})`, type, varies: terms.every(({ value }) => value.varies) };
}
