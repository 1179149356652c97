import { SCALAR_TYPES, type ScalarType } from '../../platform/value-type.js';
import { typesOf, type CheckedExpression, type Use, type ValueNode } from '../checked.js';
import type { ExpressionError, Span } from '../errors.js';
import { parse } from '../parse/parse.js';
import type { Scope } from '../scope.js';
import { comparable, describeTypes, familyOf, scalarType, type Type } from '../types.js';
import { Checker } from './checker.js';

export interface CheckResult {
  /** Null exactly when there are errors. */
  readonly expression: CheckedExpression | null;
  /** In the order of the text. */
  readonly errors: ExpressionError[];
}

export function checkExpression(text: string, scope: Scope, use: Use): CheckResult {
  const parsed = parse(text);
  const checker = new Checker(scope);
  const root = checker.value(parsed.syntax);
  const type = root && checkUse(checker, root, use, parsed.syntax.span);
  const errors = [...parsed.errors, ...checker.errors].sort((a, b) => a.span.from - b.span.from);
  if (!type || errors.length > 0) return { expression: null, errors };
  return { expression: { type, pipeIds: [...checker.pipeIds], use, root }, errors };
}

function checkUse(checker: Checker, root: ValueNode, use: Use, span: Span): ScalarType | 'null' | null {
  switch (use.as) {
    case 'condition':
      return 'trueFalse';
    case 'value': {
      const type = checker.oneType(typesOf(root), span);
      return type && scalarType(type);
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
