/** A null on either side fails it. */
const strict = (holds) => (value, operand) => value !== null && operand !== null && holds(value, operand);
const not =
  (test) =>
  (...values) =>
    !test(...values);
const equals = strict((value, operand) => value === operand);
const isIn = (value, ...operands) => operands.includes(value);
const isNull = (value) => value === null;
const contains = strict((value, part) => value.includes(part));
const startsWith = strict((value, part) => value.startsWith(part));
const endsWith = strict((value, part) => value.endsWith(part));
const wildcards = (pattern) => new RegExp(`^${pattern.replaceAll('_', '.').replaceAll('%', '.*')}$`);

export const TESTS = {
  equals,
  notEquals: not(equals),
  lessThan: strict((a, b) => a < b),
  lessThanOrEqual: strict((a, b) => a <= b),
  greaterThan: strict((a, b) => a > b),
  greaterThanOrEqual: strict((a, b) => a >= b),
  between: (value, low, high) => value !== null && value >= low && value <= high,
  in: isIn,
  notIn: not(isIn),
  isNull,
  isNotNull: not(isNull),
  contains,
  notContains: not(contains),
  startsWith,
  notStartsWith: not(startsWith),
  endsWith,
  notEndsWith: not(endsWith),
  like: strict((value, pattern) => wildcards(pattern).test(value)),
};

/** `out` is the record being built. An expression is `_out.Name`, `_inputMultiplier` or a literal. */
export function passes(term, record, out = {}) {
  if (!term) return true;
  if (term.all) return term.all.every((each) => passes(each, record, out));
  if (term.any) return term.any.some((each) => passes(each, record, out));
  const operands = term.expression ? [evaluate(term.expression, out)] : [term.value ?? []].flat();
  const fold = (value) => (term.ignoreCase && value !== null ? value.toLowerCase() : value);
  return TESTS[term.is](fold(record[term.attribute]), ...operands.map(fold));
}

function evaluate(expression, out) {
  return expression.startsWith('_') ? out[expression.replace('_out.', '')] : JSON.parse(expression);
}
