import { findNamed, nameKey, suggestion } from '../../platform/names.js';
import { quoted } from '../../platform/wording.js';
import { typesOf, type ListNode, type ValueNode } from '../checked.js';
import type { StatementFunction } from '../functions/definition.js';
import type { CallSyntax, Syntax } from '../parse/syntax.js';
import { joinTypes } from '../types.js';
import { assigned, checkVariable } from './assignment.js';
import { checkCache } from './cache.js';
import { checkLookupStep } from './lookup.js';
import type { Checker, Shape } from './checker.js';
import { NULL } from './literals.js';
import { after } from './shapes.js';

type Checked = ValueNode | ListNode | null;
type Check = (checker: Checker, call: CallSyntax, wanted: Shape) => Checked;

export const STATEMENTS: Record<StatementFunction['statement'], Check> = {
  do: checkDo,
  switch: checkSwitch,
  forEach: checkLoop,
  cache: checkCache,
  lookup: checkLookupStep,
  break: (checker, call) => checkJump(checker, call, 'break'),
  continue: (checker, call) => checkJump(checker, call, 'continue'),
  nextValue: (checker, call, wanted) => checkSequence(checker, call, wanted, true),
  curValue: (checker, call, wanted) => checkSequence(checker, call, wanted, false),
};

function checkSteps(checker: Checker, written: readonly Syntax[]): ValueNode[] | null {
  const steps = written.map((step) => checker.nothing(step));
  return steps.every((step) => step !== null) ? steps : null;
}

function checkDo(checker: Checker, { args }: CallSyntax, wanted: Shape): Checked {
  const steps = checkSteps(checker, args.slice(0, -1));
  const [last] = args.slice(-1).map((arg) => checker[wanted](arg));
  return steps && last ? after(steps, last) : null;
}

export const MAX_CASES = 250;

/** It is a chain of `if`s. */
function checkSwitch(checker: Checker, { args, callee, span }: CallSyntax, wanted: Shape): Checked {
  if (args.length > MAX_CASES + 1) {
    return checker.report(
      'limit',
      `switch can have up to ${MAX_CASES} cases. Keep them in a table, and look them up.`,
      callee.span,
    );
  }
  const isCase = (arg: Syntax): boolean => arg.kind === 'list' && arg.items.length === 2;
  const misfit = args.find((arg, index) => !isCase(arg) && (index === 0 || index < args.length - 1));
  if (misfit) {
    checker.report(
      'type',
      'Write each case of switch as [test, value]. Only the last, the default, stands alone.',
      misfit.span,
    );
    return checker.parts(args);
  }
  const chain = args.reduceRight<Syntax[]>(
    (rest, arg) =>
      arg.kind === 'list' && isCase(arg)
        ? [{ kind: 'call', callee: { ...callee, name: 'if' }, args: [...arg.items, ...rest], span }]
        : [arg],
    [],
  );
  return chain.map((first) => checker.node(first, wanted))[0] ?? null;
}

function checkLoop(checker: Checker, call: CallSyntax, wanted: Shape): Checked {
  const [variable, written, ...body] = call.args;
  if (variable?.kind !== 'variable' || !written) {
    const message = 'forEach starts with a variable, as in forEach($n, [1, 2, 3], $n * 2).';
    checker.report('type', message, variable?.span ?? call.span);
    return checker.parts(call.args.slice(1));
  }
  const list = checker.list(written);
  const collects = wanted !== 'nothing';
  const known = checker.errors.length;
  const { result, carried } = checker.flow.repeat(variable, () => {
    checker.errors.length = known;
    checker.flow.assign({ name: variable.name, type: list?.type ?? 'null', shape: 'value' });
    const steps = checkSteps(checker, body.slice(0, -1));
    const [last] = body.slice(-1).map((step) => (collects ? checker.item(step) : checker.nothing(step)));
    return steps && last && { steps, last };
  });
  if (!list || !result) return null;
  const type = joinTypes(typesOf(result.last));
  return { kind: 'loop', type, key: nameKey(variable.name), list, ...result, carried, collects };
}

function checkJump(checker: Checker, { span }: CallSyntax, to: 'break' | 'continue'): Checked {
  if (!checker.flow.isInLoop) return checker.report('not-here', `${to} can be used only inside forEach.`, span);
  checker.flow.effects += 1;
  return after([{ kind: 'jump', to }], NULL);
}

/** A record keeps what it drew in a variable that no expression can name, whatever other records draw meanwhile. */
function checkSequence(
  checker: Checker,
  { args: [name], callee, span }: CallSyntax,
  wanted: Shape,
  draws: boolean,
): Checked {
  if (name?.kind !== 'text') {
    return checker.report('type', `${callee.name} needs a sequence's name, written out in quotes.`, name?.span ?? span);
  }
  const sequences = checker.scope.sequences ?? [];
  const sequence = findNamed(sequences, name.value);
  if (!sequence) {
    const near = suggestion(
      name.value,
      sequences.map((each) => each.name),
    );
    return checker.report('unknown-name', `There is no sequence ${quoted(name.value)}.${near}`, name.span);
  }
  checker.sequenceIds.add(sequence.id);
  checker.isVolatile = true;
  const drawn = `#${sequence.id}`;
  const value: ValueNode = { kind: 'sequence', type: 'integer', sequenceId: sequence.id, draws };
  if (draws) return assigned(checker, drawn, value, wanted);
  return { kind: 'choice', types: ['integer'], name: 'ifNull', args: [checkVariable(checker, drawn), value] };
}
