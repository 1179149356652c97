import { findNamed, suggestion } from '../../platform/names.js';
import { counted, quoted } from '../../platform/wording.js';
import { WHOLE_RECORD, type ListNode, type RecordsNode, type ValueNode } from '../checked.js';
import type { Span } from '../errors.js';
import { internalValue, membersOf } from '../internals.js';
import * as names from '../names.js';
import type { IndexSyntax, MemberSyntax, NameSyntax, Syntax } from '../parse/syntax.js';
import { attributeReference } from '../parse/tokens.js';
import type { Scope, ScopeAttribute, ScopePipe } from '../scope.js';
import { commonType, describeTypes, typeOf } from '../types.js';
import { checkVariable } from './assignment.js';
import type { Checker } from './checker.js';
import { checkGiven, checkGivenMember, givenAt } from './given.js';
import { NULL } from './literals.js';
import { checkFound, givesRecords } from './lookup.js';
import { after, asList } from './shapes.js';
import { attributeNames, explainUnknown } from './unknown-names.js';

type Checked = ValueNode | ListNode | null;

export function checkName(checker: Checker, syntax: NameSyntax): Checked {
  const { name, span } = syntax;
  const given = givenAt(syntax, checker.scope);
  if (given) return checkGiven(checker, given, span);
  const meaning = names.meaningOf(name, checker.scope);
  switch (meaning?.is) {
    case undefined:
      return checker.report('unknown-name', explainUnknown(name, checker.scope), span);
    case 'constant':
      return meaning.name === '_NULL' ? NULL : { kind: 'literal', type: 'trueFalse', text: meaning.name };
    case 'attribute':
      return checkSources(checker, meaning.sources, span);
    case 'pipe': {
      const example = attributeReference(name, meaning.pipe.attributes[0]?.name ?? 'Amount');
      return checker.report('not-a-value', `"${name}" is a pipe. Name one of its attributes, as in ${example}.`, span);
    }
    case 'internal':
      return checkInternal(checker, meaning.variable, span);
  }
}

function checkInternal(checker: Checker, variable: (typeof names.INTERNAL_VARIABLES)[number], span: Span): Checked {
  const { scope, cacheVariable } = checker;
  const { name, where } = variable;
  if (name === '_cacheValue' && cacheVariable) return checkVariable(checker, cacheVariable);
  if (name === '_cacheValue' || !variable.exists(scope)) {
    return checker.report('not-here', `${name} can be used only ${where}.`, span);
  }
  if (name === '_count') return { kind: 'setCount', type: 'integer' };
  if (name === '_cache' || name === '_cacheRecord')
    return { kind: 'previous', type: 'trueFalse', attributeId: WHOLE_RECORD, of: name };
  const value = internalValue(name === '_type' ? '_outputMultiplier' : name);
  if (value) {
    checker.isVolatile ||= value.volatile ?? false;
    const isElement = value.name === '_inputMultiplier' || value.name === '_outputMultiplier';
    const element = isElement ? scope.multipliers?.[value.name as '_inputMultiplier'] : undefined;
    return { kind: 'internal', type: element ?? value.type, internal: value.name };
  }
  if (name === '_user') return checker.report('not-a-value', '_user needs a detail after it, as in _user.name.', span);
  const needs = name === '_key' ? 'a position, as in _key[1]' : "a dot and an attribute's name after it";
  return checker.report('not-a-value', `${name} needs ${needs}.`, span);
}

export function checkMember(checker: Checker, { owner, member }: MemberSyntax): Checked {
  if (checker.scope.out && names.isVariable(meaningAt(owner, checker.scope), '_out')) {
    return checkOut(checker, checker.scope.out, member);
  }
  if (names.isVariable(meaningAt(owner, checker.scope), '_user')) return checkDetail(checker, '_user', member);
  for (const of of ['_cache', '_cacheRecord'] as const) {
    const carried = checker.scope.previous?.[of];
    if (carried && names.isVariable(meaningAt(owner, checker.scope), of))
      return checkPrevious(checker, of, carried, member);
  }
  const root = owner.kind === 'index' ? owner.owner : owner;
  const given = givenAt(root, checker.scope);
  if (given) {
    const found = checkGivenMember(checker, given, member);
    return owner.kind === 'index' ? checkElement(checker, found && asList(found), owner.position) : found;
  }
  if (givesRecords(checker, root)) {
    const list = checkFoundAttribute(checker, root, member);
    return owner.kind === 'index' ? checkElement(checker, list, owner.position) : list;
  }
  const pipes = pipesAt(root, checker.scope);
  if (pipes.length === 0) {
    const message = `Only a pipe or _out has attributes, so ${quoted(member.name)} cannot be read from this.`;
    return checker.node(owner, 'value') && checker.report('type', message, owner.span);
  }
  const values = checkAttribute(checker, pipes, member, names.isVariable(meaningAt(root, checker.scope), '_current'));
  if (owner.kind !== 'index') return values;
  const list = values && asList(values);
  return checkElement(checker, list, owner.position);
}

export function checkIndex(checker: Checker, { owner, position, span }: IndexSyntax): Checked {
  const { scope } = checker;
  if (scope.set && names.isVariable(meaningAt(owner, scope), '_key')) {
    const number = position.kind === 'number' ? Number(position.digits) : NaN;
    const key = scope.set.keys[number - 1];
    if (key) return { kind: 'key', type: typeOf(key), position: number };
    const keys = counted(scope.set.keys.length, 'group attribute');
    const message = `_key needs the position of a group attribute, written as a number from 1. The set has ${keys}.`;
    return checker.report('not-here', message, position.span);
  }
  if (pipesAt(owner, scope).length > 0) {
    checker.parts([position]);
    return checker.report('not-a-value', "This is a whole record. Add a dot and an attribute's name.", span);
  }
  return checkElement(checker, checker.list(owner), position);
}

/** The records of a pipe or of `_this`, if that is what is written. */
export function checkRecords(checker: Checker, syntax: Syntax): RecordsNode | undefined {
  const pipes = pipesAt(syntax, checker.scope).filter(({ gives }) => gives !== 'candidate');
  const pipeIds = pipes.flatMap(({ id, isDisabled }) => (isDisabled ? [] : [id]));
  for (const id of pipeIds) checker.usePipe(id);
  return pipes.length > 0 ? { kind: 'records', type: 'null', pipeIds } : undefined;
}

export function checkFoundRecords(checker: Checker, syntax: Syntax): RecordsNode | null {
  const found = checkFound(checker, syntax);
  return found && { kind: 'records', type: 'null', pipeIds: [found.pipe.id], site: found.site, steps: found.steps };
}

function checkFoundAttribute(checker: Checker, syntax: Syntax, member: NameSyntax): ListNode | null {
  const found = checkFound(checker, syntax);
  if (!found) return null;
  const { pipe, site, steps } = found;
  const attribute = findNamed(pipe.attributes, member.name);
  if (!attribute) return reportMissing(checker, [pipe], member);
  const sources = [{ pipeId: pipe.id, attributeId: attribute.id }];
  return asList(after(steps, { kind: 'pipeList', type: typeOf(attribute), sources, site }));
}

function checkPrevious(
  checker: Checker,
  of: '_cache' | '_cacheRecord',
  carried: readonly ScopeAttribute[],
  { name, span }: NameSyntax,
): ValueNode | null {
  const attribute = findNamed(carried, name);
  if (attribute) return { kind: 'previous', type: typeOf(attribute), attributeId: attribute.id, of };
  const { earlier = [], later = [] } = checker.scope.out ?? {};
  const message = findNamed([...earlier, ...later], name)
    ? `_cache can read only Cached attributes. Tick Cached on ${quoted(name)}.`
    : `This table has no attribute ${quoted(name)}.${suggestion(name, attributeNames([{ attributes: carried }]))}`;
  return checker.report('unknown-attribute', message, span);
}

function meaningAt(syntax: Syntax, scope: Scope): names.Meaning | undefined {
  return syntax.kind === 'name' ? names.meaningOf(syntax.name, scope) : undefined;
}

function pipesAt(syntax: Syntax, scope: Scope): readonly ScopePipe[] {
  return names.pipesOf(meaningAt(syntax, scope), scope);
}

function checkElement(checker: Checker, list: ListNode | null, written: Syntax): ValueNode | null {
  const position = checker.wholeNumber(written, 'A position');
  return list && position && { kind: 'element', type: list.type, list, position };
}

function checkAttribute(
  checker: Checker,
  pipes: readonly ScopePipe[],
  member: NameSyntax,
  isCurrent: boolean,
): Checked {
  const sources = names.sourcesOn(pipes, member.name);
  return sources.length > 0
    ? checkSources(checker, sources, member.span, isCurrent)
    : reportMissing(checker, pipes, member);
}

function reportMissing(checker: Checker, pipes: readonly ScopePipe[], { name, span }: NameSyntax): null {
  const subject = pipes.length === 1 ? `Pipe "${pipes[0]?.name}" has no` : 'No pull pipe has an';
  const message = `${subject} attribute ${quoted(name)}.${suggestion(name, attributeNames(pipes))}`;
  return checker.report('unknown-attribute', message, span);
}

function checkSources(checker: Checker, named: readonly names.Source[], span: Span, isCurrent = false): Checked {
  const found = named.filter(({ pipe }) => !pipe.isDisabled);
  const type = commonType((found.length > 0 ? found : named.slice(0, 1)).map(({ attribute }) => typeOf(attribute)));
  if (type === 'mixed') {
    const each = found.map(({ pipe, attribute }) => `${describeTypes([typeOf(attribute)])} on "${pipe.name}"`);
    return checker.report('type', `This attribute is ${each.join(' and ')}. Name the pipe that you mean.`, span);
  }
  if (found.length === 0) {
    const nothing: ValueNode = { kind: 'converted', type, operand: NULL };
    return named[0]?.pipe.gives === 'list' && !isCurrent ? asList(nothing) : nothing;
  }
  if (found.length > 1 && checker.scope.combines) {
    return checker.report('type', 'Several pipes have this attribute at once. Name the pipe that you mean.', span);
  }
  if (found[0]?.pipe.gives === 'candidate') return { kind: 'candidate', type, attributeId: found[0].attribute.id };
  for (const { pipe } of found) checker.usePipe(pipe.id);
  const sources = found.map(({ pipe, attribute }) => ({ pipeId: pipe.id, attributeId: attribute.id }));
  // Several Multiplier pipes each have a value at once.
  const isListed = found.some(({ pipe }) => pipe.gives === 'list') || (found.length > 1 && checker.scope.set);
  if (isCurrent || !isListed) return { kind: 'pipeValue', type, sources };
  return { kind: 'pipeList', type, sources, isPulled: found[0]?.pipe.isPull };
}

function checkDetail(checker: Checker, variable: string, { name, span }: NameSyntax): Checked {
  const members = membersOf(variable);
  const value = findNamed(members, name)?.value;
  if (!value) {
    const known = members.map((member) => member.name);
    const message = `${variable} has no ${quoted(name)}.${suggestion(name, known) || ` It has ${known.join(', ')}.`}`;
    return checker.report('unknown-attribute', message, span);
  }
  checker.isVolatile ||= value.volatile ?? false;
  return { kind: value.isList ? 'internalList' : 'internal', type: value.type, internal: value.name };
}

function checkOut(checker: Checker, out: NonNullable<Scope['out']>, { name, span }: NameSyntax): ValueNode | null {
  const attribute = findNamed(out.earlier, name);
  if (attribute) return { kind: 'out', type: typeOf(attribute), attributeId: attribute.id };
  if (findNamed(out.later, name)) {
    const message = `${quoted(name)} has no value yet: _out can read only earlier attributes. Change their order.`;
    return checker.report('later-attribute', message, span);
  }
  const near = suggestion(name, attributeNames([{ attributes: out.earlier }]));
  return checker.report('unknown-attribute', `This table has no attribute ${quoted(name)}.${near}`, span);
}
