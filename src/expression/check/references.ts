import { findNamed, suggestion } from '../../platform/names.js';
import { counted, quoted } from '../../platform/wording.js';
import { isList, type ListNode, type RecordsNode, type ValueNode } from '../checked.js';
import type { Span } from '../errors.js';
import { findFunction } from '../functions/table.js';
import { DATE_PARTS } from '../functions/units.js';
import { membersOf } from '../internals.js';
import * as names from '../names.js';
import type { IndexSyntax, MemberSyntax, NameSyntax, Syntax } from '../parse/syntax.js';
import { attributeReference } from '../parse/tokens.js';
import type { Scope, ScopePipe } from '../scope.js';
import { commonType, describeTypes, typeOf } from '../types.js';
import type { Checker } from './checker.js';
import { NULL } from './literals.js';

type Checked = ValueNode | ListNode | null;

export function checkName(checker: Checker, { name, span }: NameSyntax): Checked {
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
    case 'internal': {
      const { variable } = meaning;
      if (!variable.exists(checker.scope)) {
        return checker.report('not-here', `${variable.name} can be used only ${variable.where}.`, span);
      }
      if (variable.name === '_count') return { kind: 'setCount', type: 'integer' };
      if (variable.name === '_fieldName' || variable.name === '_pipeName') {
        return { kind: 'internal', type: 'string', internal: variable.name };
      }
      if (variable.name === '_user')
        return checker.report('not-a-value', '_user needs a detail after it, as in _user.name.', span);
      const needs = variable.name === '_key' ? 'a position, as in _key[1]' : "a dot and an attribute's name after it";
      return checker.report('not-a-value', `${variable.name} needs ${needs}.`, span);
    }
  }
}

export function checkMember(checker: Checker, { owner, member }: MemberSyntax): Checked {
  if (checker.scope.out && names.isVariable(meaningAt(owner, checker.scope), '_out')) {
    return checkOut(checker, checker.scope.out, member);
  }
  if (names.isVariable(meaningAt(owner, checker.scope), '_user')) return checkDetail(checker, '_user', member);
  const root = owner.kind === 'index' ? owner.owner : owner;
  const pipes = pipesAt(root, checker.scope);
  if (pipes.length === 0) {
    const message = `Only a pipe or _out has attributes, so ${quoted(member.name)} cannot be read from this.`;
    return checker.node(owner, 'value') && checker.report('type', message, owner.span);
  }
  const values = checkAttribute(checker, pipes, member);
  if (owner.kind !== 'index') return values;
  const list = values && (isList(values) ? values : { kind: 'listOfOne' as const, type: values.type, value: values });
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
  const pipeIds = pipesAt(syntax, checker.scope).map(({ id }) => id);
  for (const id of pipeIds) checker.usePipe(id);
  return pipeIds.length > 0 ? { kind: 'records', type: 'null', pipeIds } : undefined;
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

type Attribute = Extract<ValueNode | ListNode, { sources: unknown }>;

function checkAttribute(checker: Checker, pipes: readonly ScopePipe[], { name, span }: NameSyntax): Attribute | null {
  const sources = names.sourcesOn(pipes, name);
  if (sources.length > 0) return checkSources(checker, sources, span);
  const subject = pipes.length === 1 ? `Pipe "${pipes[0]?.name}" has no` : 'No pull pipe has an';
  const message = `${subject} attribute ${quoted(name)}.${suggestion(name, attributeNames(pipes))}`;
  return checker.report('unknown-attribute', message, span);
}

function checkSources(checker: Checker, found: readonly names.Source[], span: Span): Attribute | null {
  const type = commonType(found.map(({ attribute }) => typeOf(attribute)));
  if (type === 'mixed') {
    const each = found.map(({ pipe, attribute }) => `${describeTypes([typeOf(attribute)])} on "${pipe.name}"`);
    return checker.report('type', `This attribute is ${each.join(' and ')}. Name the pipe that you mean.`, span);
  }
  for (const { pipe } of found) checker.usePipe(pipe.id);
  const sources = found.map(({ pipe, attribute }) => ({ pipeId: pipe.id, attributeId: attribute.id }));
  return { kind: found.some(({ pipe }) => pipe.gives === 'list') ? 'pipeList' : 'pipeValue', type, sources };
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

function explainUnknown(name: string, scope: Scope): string {
  const [source] = names.sourcesOn(scope.pipes, name);
  const earlier = findNamed(scope.out?.earlier ?? [], name);
  const called = findFunction(name);
  const unknown = `${quoted(name)} has no meaning here.`;
  if (source) return `${unknown} Did you mean ${attributeReference(source.pipe.name, source.attribute.name)}?`;
  if (earlier) return `${unknown} Did you mean ${attributeReference('_out', earlier.name)}?`;
  if (findNamed(DATE_PARTS, name))
    return `${name} can be used only as the unit of dateAdd, dateDiff, datePart or dateTrunc.`;
  if (called) return `${called.name} is a function. Put its arguments in brackets after it.`;
  const known = [
    ...[...scope.pipes, ...names.INTERNAL_VARIABLES.filter(({ exists }) => exists(scope))].map((each) => each.name),
    ...(scope.set ? attributeNames(names.pullPipes(scope)) : []),
    ...names.CONSTANTS,
  ];
  return unknown + suggestion(name, known);
}

function attributeNames(owners: readonly Pick<ScopePipe, 'attributes'>[]): string[] {
  return owners.flatMap(({ attributes }) => attributes.map(({ name }) => name));
}
