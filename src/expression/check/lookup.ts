import { findNamed, nameKey, suggestion } from '../../platform/names.js';
import type { Step, ValueNode } from '../checked.js';
import type { Span } from '../errors.js';
import type { CallSyntax, Syntax } from '../parse/syntax.js';
import type { ScopePipe } from '../scope.js';
import type { Checker, Shape } from './checker.js';
import { NULL } from './literals.js';

/** What a call of `lookup` gives, once its `steps` have been taken. */
export interface Found {
  readonly pipe: ScopePipe;
  readonly site: string;
  readonly steps: readonly Step[];
}

/** Whether it is a call of `lookup`, or a variable that holds what one gave. */
export function givesRecords(checker: Checker, syntax: Syntax): boolean {
  if (syntax.kind === 'bracketed') return givesRecords(checker, syntax.inner);
  if (syntax.kind === 'variable') return checker.flow.variables[nameKey(syntax.name)]?.records !== undefined;
  return syntax.kind === 'call' && nameKey(syntax.callee.name) === 'lookup';
}

/** For syntax that `givesRecords`. */
export function checkFound(checker: Checker, syntax: Syntax): Found | null {
  if (syntax.kind === 'bracketed') return checkFound(checker, syntax.inner);
  if (syntax.kind === 'call') return checkLookup(checker, syntax);
  const held = syntax.kind === 'variable' ? checker.flow.variables[nameKey(syntax.name)]?.records : undefined;
  const pipe = typeof held === 'object' ? checker.scope.pipes.find(({ id }) => id === held.pipeId) : undefined;
  if (pipe && typeof held === 'object') return { pipe, site: held.site, steps: [] };
  const message =
    'This may hold the records of several calls of lookup, or of one in a loop that has ended. Take the attribute where you call it, as in $rate = lookup(rates, $code = "EUR").Rate.';
  return checker.report('type', message, syntax.span);
}

function checkLookup(checker: Checker, { args: [named, ...settings], callee, span }: CallSyntax): Found | null {
  const { scope, flow } = checker;
  const lookups = scope.pipes.filter(({ isPull }) => !isPull);
  const pipe = named?.kind === 'name' ? findNamed(lookups, named.name) : undefined;
  if (scope.isOfPipe)
    return checker.report('not-here', "lookup cannot be called in a pipe's own expressions.", callee.span);
  if (!pipe) {
    const near =
      named?.kind === 'name'
        ? suggestion(
            named.name,
            lookups.map(({ name }) => name),
          )
        : '';
    checker.report(
      'type',
      `lookup starts with the name of one of the table's look-up pipes.${near}`,
      named?.span ?? span,
    );
    return checker.parts(settings);
  }
  if (pipe.isDisabled)
    return checker.report('not-here', `Look-up ${pipe.name} is disabled, so it cannot be called.`, named?.span ?? span);
  const steps = settings.map((setting) =>
    setting.kind === 'assignment'
      ? checker.nothing(setting)
      : checker.report('type', 'After its pipe, lookup takes assignments, such as $code = in.Code.', setting.span),
  );
  const call = { pipeId: pipe.id, site: `${scope.out?.earlier.length} ${span.from} ${checker.text}` };
  checker.pipeIds.add(pipe.id);
  flow.callLookup(call);
  if (!steps.every((step) => step !== null)) return null;
  return { pipe, site: call.site, steps: [...steps, { kind: 'lookup', ...call }] };
}

/** A call that stands by itself, for the variables that it sets. */
export function checkLookupStep(checker: Checker, call: CallSyntax, wanted: Shape): ValueNode | null {
  const found = checkLookup(checker, call);
  if (!found) return null;
  return wanted === 'nothing'
    ? { kind: 'steps', steps: found.steps, last: NULL }
    : needsAttribute(checker, 'lookup(…)', call.span);
}

/** No value is kept: the variable stands for the call. */
export function assignRecords(
  checker: Checker,
  { target, value, span }: Extract<Syntax, { kind: 'assignment' }>,
  wanted: Shape,
): ValueNode | null {
  const found = checkFound(checker, value);
  if (!found || target.kind !== 'variable') return null;
  checker.flow.assign({
    name: target.name,
    type: 'null',
    shape: 'value',
    records: { pipeId: found.pipe.id, site: found.site },
  });
  return wanted === 'nothing'
    ? { kind: 'steps', steps: found.steps, last: NULL }
    : needsAttribute(checker, target.name, span);
}

export function needsAttribute(checker: Checker, written: string, span: Span): null {
  const message = `This is a look-up's records. Add a dot and an attribute's name, or count them with countElements(${written}).`;
  return checker.report('not-a-value', message, span);
}
