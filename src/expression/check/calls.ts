import { suggestion } from '../../platform/names.js';
import { counted, quoted } from '../../platform/wording.js';
import { literalOf, typesOf, type ListNode, type Node, type ValueNode } from '../checked.js';
import { formFor, parameterAt, signatureOf, type FunctionDefinition, type Parameter } from '../functions/definition.js';
import { findFunction, FUNCTIONS } from '../functions/table.js';
import type { CallSyntax, Syntax } from '../parse/syntax.js';
import { countsAsNumber, describeTypes, familyOf, type Type } from '../types.js';
import { assigned } from './assignment.js';
import { choiceOf } from './branches.js';
import type { Checker, Shape } from './checker.js';
import { checkGivenRecords } from './given.js';
import { givesRecords } from './lookup.js';
import { checkFoundRecords, checkRecords } from './references.js';
import { deferred } from './shapes.js';
import { STATEMENTS } from './statements.js';
import { asOperators, checkPattern, checkUnit } from './written-arguments.js';

export function checkCall(checker: Checker, syntax: CallSyntax, wanted: Shape): ValueNode | ListNode | null {
  const { callee, span } = syntax;
  const definition = findFunction(callee.name);
  if (!definition) {
    const near = suggestion(
      callee.name,
      FUNCTIONS.map(({ name }) => name),
    );
    checker.report('unknown-function', `There is no function ${quoted(callee.name)}.${near}`, callee.span);
    return checker.parts(syntax.args);
  }
  const { name, forms } = definition;
  if (!formFor(definition, syntax.args.length)) {
    const given = counted(syntax.args.length, 'argument');
    const takesList = syntax.args.length > 1 && /^(list|numbers)/.test(forms[0]?.[0]?.takes ?? '');
    const hint = takesList
      ? `Put several values in a list, as in ${name}([a, b]).`
      : `Write ${signatureOf(definition)}.`;
    checker.report('argument-count', `${name} cannot take ${given}. ${hint}`, span);
    return checker.parts(syntax.args);
  }
  if ('operator' in definition) return checker.node(asOperators(definition, syntax), wanted);
  if ('statement' in definition) return STATEMENTS[definition.statement](checker, syntax, wanted);
  return checkFunction(checker, definition, syntax, wanted);
}

function checkFunction(
  checker: Checker,
  definition: FunctionDefinition,
  syntax: CallSyntax,
  wanted: Shape,
): ValueNode | ListNode | null {
  const { name } = definition;
  const { flow } = checker;
  const takesAt = (index: number): Parameter['takes'] | undefined =>
    parameterAt(definition, syntax.args.length, index)?.takes;
  const effectsBefore = flow.effects;
  const args = syntax.args.map((arg, index) => {
    // A first argument is always computed. Where it is a branch it is tested too, so its value is needed.
    if (index === 0) return checkArgument(checker, arg, takesAt(index), name, wanted === 'nothing' ? 'either' : wanted);
    const check = (): Node | null => checkArgument(checker, arg, takesAt(index), name, wanted);
    return takesAt(index) === 'branch' ? flow.maybe(check) : check();
  });
  const hasEffects = flow.effects > effectsBefore;
  if (definition.once) flow.effects += 1;
  checker.isVolatile ||= definition.volatile ?? false;
  if (!args.every((arg) => arg !== null)) return null;
  const [given, literals] = [args.map(typesOf), args.map(literalOf)];
  const objection = definition.objection?.(given, literals);
  if (objection) return checker.report('type', objection.message, (syntax.args[objection.argument] ?? syntax).span);
  if (definition.type === 'branch') return choiceOf({ name, args, hasEffects }, (index) => takesAt(index) === 'branch');

  const call = { type: definition.type(given, literals), name, args, hasEffects };
  if (definition.gives !== 'list') return { kind: 'call', ...call };
  const [first] = syntax.args;
  const list: ListNode = { kind: 'listCall', ...call };
  return definition.changesVariable && first?.kind === 'variable' ? assigned(checker, first.name, list, wanted) : list;
}

const isNumberOrText = (type: Type): boolean => type === 'string' || countsAsNumber(type);
const isDate = (type: Type): boolean => type === 'null' || familyOf(type) === 'time';

function checkArgument(
  checker: Checker,
  syntax: Syntax,
  takes: Parameter['takes'] | undefined,
  name: string,
  wanted: Shape,
): Node | null {
  switch (takes) {
    case undefined:
    case 'value':
      return checker.value(syntax);
    case 'item':
      return checker.item(syntax);
    case 'branch':
      return checker[wanted](syntax);
    case 'number':
      return checker.number(deferred(checker.value(syntax), countsAsNumber), name, syntax.span);
    case 'wholeNumber':
      return checker.wholeNumber(syntax, name);
    case 'numberOrText': {
      const node = checker.narrowed(syntax, 'string', isNumberOrText);
      if (!node || typesOf(node).every(isNumberOrText)) return node;
      const message = `${name} needs a number or text, and this is ${describeTypes(typesOf(node))}.`;
      return checker.report('type', message, syntax.span);
    }
    case 'date': {
      const node = deferred(checker.value(syntax), isDate);
      if (!node || typesOf(node).every((type) => type === 'any' || isDate(type))) return node;
      const hint = typesOf(node).includes('string') ? ' Use toDate.' : '';
      return checker.report(
        'type',
        `${name} needs a date, and this is ${describeTypes(typesOf(node))}.${hint}`,
        syntax.span,
      );
    }
    case 'unit':
    case 'datePart':
      return checkUnit(checker, syntax, takes, name);
    case 'pattern':
      return checkPattern(checker, syntax, name);
    case 'list':
      return checker.list(syntax);
    case 'numbers':
      return checker.number(checker.list(syntax), name, syntax.span);
    case 'listOrRecords':
      return givesRecords(checker, syntax)
        ? checkFoundRecords(checker, syntax)
        : (checkRecords(checker, syntax) ?? checkGivenRecords(checker, syntax) ?? checker.list(syntax));
  }
}
