import { typesOf, type CacheNode, type Step, type ValueNode } from '../checked.js';
import type { CallSyntax } from '../parse/syntax.js';
import { joinTypes } from '../types.js';
import type { Checker } from './checker.js';

/** `_cacheValue` is typed as a variable that a loop carries, since each call's value is the next one's. */
export function checkCache(checker: Checker, call: CallSyntax): CacheNode | null {
  const { scope, flow } = checker;
  const [written, ...body] = call.args;
  if (!scope.cache || !written) {
    checker.report(
      'not-here',
      "cache can be used only in a table's attributes and Output Filter, or as its only call in the Output Multiplier.",
      call.callee.span,
    );
    return checker.parts(call.args);
  }
  const key = checker.item(written);
  const isShared = scope.cache === 'shared';
  const variable = `#cache${call.span.from}`;
  const [outer, known] = [checker.cacheVariable, checker.errors.length];
  const pass = (): { steps: Step[]; last: ValueNode | null } | null => {
    checker.errors.length = known;
    if (isShared) flow.assign({ name: variable, type: 'any', shape: 'value' });
    const steps = body.slice(0, -1).map((step) => checker.nothing(step));
    const [last] = body.slice(-1).map((step) => checker.item(step));
    flow.assign({ name: variable, type: last ? joinTypes(typesOf(last)) : 'null', shape: 'value' });
    return last !== null && steps.every((step) => step !== null) ? { steps, last: last ?? null } : null;
  };
  checker.cacheVariable = variable;
  const { result, carried } = flow.repeat(call, pass, false);
  checker.cacheVariable = outer;
  const type = carried[variable]?.type ?? 'null';
  return key && result && { kind: 'cache', type, key, variable, ...result, carried, isShared };
}
