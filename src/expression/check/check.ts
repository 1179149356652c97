import { SCALAR_TYPES, type ScalarType } from '../../platform/value-type.js';
import { typesOf, type CheckedExpression, type Use, type ValueNode } from '../checked.js';
import type { ExpressionError, Span } from '../errors.js';
import { parse } from '../parse/parse.js';
import type { Scope } from '../scope.js';
import { commonType, comparable, describeTypes, familyOf, scalarType, type Type } from '../types.js';
import type { VariableTypes } from '../variables.js';
import { asTagged } from './shapes.js';
import { Checker } from './checker.js';

export interface CheckResult {
  /** Null exactly when there are errors. */
  readonly expression: CheckedExpression | null;
  /** In the order of the text. */
  readonly errors: ExpressionError[];
  /** As the expression leaves them, for the scope of the next. */
  readonly variables: VariableTypes;
}

export function checkExpression(text: string, scope: Scope, use: Use): CheckResult {
  const parsed = parse(text);
  const checker = new Checker(scope, text);
  const whole = checker[use.as === 'any' ? 'either' : use.as === 'list' ? 'list' : 'value'](parsed.syntax);
  const root = whole && asTagged(whole);
  const type = root && checkUse(checker, root, use, parsed.syntax.span);
  const errors = [...parsed.errors, ...checker.errors].sort((a, b) => a.span.from - b.span.from);
  const { variables, events } = checker.flow;
  if (!type || errors.length > 0) return { expression: null, errors, variables };
  const [pipeIds, sequenceIds] = [[...checker.pipeIds], [...checker.sequenceIds]];
  return {
    expression: { type, pipeIds, sequenceIds, volatile: checker.isVolatile, events, variables, use, root },
    errors,
    variables,
  };
}

function checkUse(checker: Checker, root: ValueNode, use: Use, span: Span): ScalarType | 'null' | null {
  switch (use.as) {
    case 'condition':
      return 'trueFalse';
    case 'text':
    case 'any':
    case 'list':
      return 'string';
    case 'value': {
      const type = commonType(typesOf(root));
      if (type !== 'mixed' && type !== 'any') return scalarType(type);
      const message = `This can be ${describeTypes(typesOf(root))}. One type is needed here: use toString, toNumber or toDate.`;
      return checker.report('type', message, span);
    }
    case 'attribute': {
      const target = use.type.type;
      const misfit = typesOf(root).find((type) => !canStore(type, target));
      if (!misfit) return target;
      const gives = `${typesOf(root).length > 1 ? 'can give' : 'gives'} ${describeTypes([misfit])}`;
      const message = `This ${gives}, which an attribute of type ${SCALAR_TYPES[target].label} cannot hold.`;
      return checker.report('storing', `${message} ${storingHint(misfit, target)}`, span);
    }
  }
}

function canStore(type: Type, target: ScalarType): boolean {
  return comparable(type, target) || (familyOf(type) === 'number' && familyOf(target) === 'text');
}

function storingHint(type: Type, target: ScalarType): string {
  if (familyOf(target) === 'text') return 'Join it to text with "" + (…), or change the type.';
  if (target === 'trueFalse') return 'Compare it with something, or change the type.';
  if (type === 'trueFalse' && familyOf(target) === 'number') return 'Use if(…, 1, 0), or change the type.';
  return type === 'string' && target === 'integer' ? 'Use toInteger, or change the type.' : 'Change the type.';
}
