import { checkExpression, type CheckedExpression, type ExpressionError, type Scope } from '../../expression/index.js';
import { parse } from '../../expression/parse/parse.js';
import type { CallSyntax, Syntax } from '../../expression/parse/syntax.js';

/** A Validation Expression, ready to emit. The two parts share their variables. */
export interface Validation {
  readonly test: CheckedExpression;
  /** What it gave to `error`, or null. Absent if it never calls that. */
  readonly message: CheckedExpression | null;
}

const MESSAGE = '$millraceRefusal';
const TRUTH = { as: 'attribute', type: { type: 'trueFalse' } } as const;

/** In a run, `error` only logs. Here it must refuse one record among many, so each call becomes an assignment. */
export function checkValidation(text: string, scope: Scope): Validation | ExpressionError[] {
  const written = checkExpression(text, scope, TRUTH);
  if (!written.expression) return written.errors;
  const calls = errorCalls(parse(text).syntax);
  if (calls.length === 0) return { test: written.expression, message: null };
  const rewritten = calls
    .flatMap(({ callee, span }) => [
      { ...callee.span, text: `do(${MESSAGE} = "" + ` },
      { from: span.to, to: span.to, text: ', _NULL)' },
    ])
    .sort((a, b) => b.from - a.from)
    .reduce((whole, edit) => whole.slice(0, edit.from) + edit.text + whole.slice(edit.to), text);
  const { expression: test, errors, variables } = checkExpression(rewritten, scope, TRUTH);
  if (!test) return errors.map((error) => ({ ...error, span: { from: 0, to: text.length } }));
  const use = { as: 'attribute', type: { type: 'string' } } as const;
  return { test, message: checkExpression(MESSAGE, { ...scope, variables }, use).expression };
}

function errorCalls(syntax: Syntax): CallSyntax[] {
  const inside = Object.values(syntax)
    .flat()
    .filter((part): part is Syntax => typeof part === 'object' && 'kind' in part)
    .flatMap(errorCalls);
  return syntax.kind === 'call' && syntax.callee.name.toLowerCase() === 'error' ? [syntax, ...inside] : inside;
}
