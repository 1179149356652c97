import { typesOf, type ValueNode } from '../checked.js';
import type { ArithmeticOperator, BinarySyntax, ComparisonOperator, Syntax, UnarySyntax } from '../parse/syntax.js';
import { commonType, comparable, countsAsNumber, describeTypes, familyOf, joinTypes, numberType } from '../types.js';
import type { Checker } from './checker.js';
import { checkNumber } from './literals.js';
import { deferred } from './shapes.js';

type Operands = readonly [ValueNode | null, ValueNode | null];

const DATE_HINT =
  ' Move a date with dateAdd(date, _DAY, -1), and count the days between two with dateDiff(from, to, _DAY).';

export function checkUnary(checker: Checker, { operator, operand: written, span }: UnarySyntax): ValueNode | null {
  if (operator === '-' && written.kind === 'number') return checkNumber(checker, `-${written.digits}`, span);
  if (operator === '!') {
    const operand = checker.value(written);
    return operand && { kind: 'not', type: 'trueFalse', operand };
  }
  const operand = checker.number(deferred(checker.value(written), countsAsNumber), '"-"', written.span);
  return operand && { kind: 'negate', type: numberType(...typesOf(operand)), operand };
}

export function checkBinary(checker: Checker, syntax: BinarySyntax): ValueNode | null {
  const left = checker.value(syntax.left);
  const isLazy = syntax.operator === '&&' || syntax.operator === '||';
  const right = isLazy ? checker.flow.maybe(() => checker.value(syntax.right)) : checker.value(syntax.right);
  switch (syntax.operator) {
    case '&&':
    case '||':
      return left && right && { kind: syntax.operator === '&&' ? 'and' : 'or', type: 'trueFalse', left, right };
    case '+':
      if (!left || !right) return null;
      if (isText(left) || isText(right)) return { kind: 'join', type: 'string', left, right };
      if (mayBeText(left) || mayBeText(right)) return { kind: 'joinOrAdd', type: 'any', left, right };
      return checkArithmetic(checker, syntax, syntax.operator, [left, right]);
    case '-':
    case '*':
    case '/':
    case '%':
    case '^':
      return checkArithmetic(checker, syntax, syntax.operator, [left, right]);
    default:
      return checkComparison(checker, syntax, syntax.operator, [left, right]);
  }
}

function isText(node: ValueNode): boolean {
  return commonType(typesOf(node)) === 'string';
}

function mayBeText(node: ValueNode): boolean {
  return typesOf(node).some((type) => type === 'string' || type === 'any');
}

function checkArithmetic(
  checker: Checker,
  syntax: BinarySyntax,
  operator: ArithmeticOperator,
  operands: Operands,
): ValueNode | null {
  const number = (operand: ValueNode | null, { span }: Syntax): ValueNode | null => {
    const movesDate = '+-'.includes(operator) && operand && typesOf(operand).some((type) => familyOf(type) === 'time');
    return checker.number(deferred(operand, countsAsNumber), `"${operator}"`, span, movesDate ? DATE_HINT : '');
  };
  const [left, right] = [number(operands[0], syntax.left), number(operands[1], syntax.right)];
  if (!left || !right) return null;
  const narrowest = operator === '/' || operator === '^' ? 'decimal' : 'integer';
  const type = numberType(narrowest, ...typesOf(left), ...typesOf(right));
  return { kind: 'arithmetic', type, operator, left, right };
}

function checkComparison(
  checker: Checker,
  syntax: BinarySyntax,
  operator: ComparisonOperator,
  [left, right]: Operands,
): ValueNode | null {
  if (!left || !right) return null;
  const [leftType, rightType] = [joinTypes(typesOf(left)), joinTypes(typesOf(right))];
  if (comparable(leftType, rightType)) return { kind: 'comparison', type: 'trueFalse', operator, left, right };
  const isChain = syntax.left.kind === 'binary' && left.kind === 'comparison';
  const hint = isChain ? ' Join two comparisons with &&, as in a < b && b < c.' : '';
  const message = `"${operator}" cannot compare ${describeTypes([leftType])} with ${describeTypes([rightType])}.`;
  return checker.report('type', message + hint, syntax.span);
}
