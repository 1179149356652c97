import { findNamed, suggestion } from '../../platform/names.js';
import { quoted } from '../../platform/wording.js';
import type { ListNode, ValueNode } from '../checked.js';
import type { Span } from '../errors.js';
import { givenShape, LABEL, memberKey, type GivenName, type GivenShape } from '../given.js';
import { meaningOf } from '../names.js';
import type { NameSyntax, Syntax } from '../parse/syntax.js';
import { attributeReference } from '../parse/tokens.js';
import type { Scope } from '../scope.js';
import { typeOf } from '../types.js';
import type { Checker } from './checker.js';

const MEMBERS_LISTED = 12;

export interface GivenVariable {
  readonly name: GivenName;
  readonly shape: GivenShape;
}

/** The variable that is written, if it is one that this place gives. */
export function givenAt(syntax: Syntax, scope: Scope): GivenVariable | undefined {
  const meaning = syntax.kind === 'name' ? meaningOf(syntax.name, scope) : undefined;
  if (meaning?.is !== 'internal') return undefined;
  const shape = givenShape(meaning.variable.name, scope.given);
  return shape && { name: meaning.variable.name as GivenName, shape };
}

export function checkGiven(checker: Checker, { name, shape }: GivenVariable, span: Span): ValueNode | ListNode | null {
  if (!('type' in shape)) {
    const example = attributeReference(name, ('members' in shape ? shape.members[0]?.name : undefined) ?? 'Name');
    return checker.report('not-a-value', `${name} needs a dot and a name after it, as in ${example}.`, span);
  }
  checker.isVolatile = true;
  return { kind: shape.is === 'list' ? 'internalList' : 'internal', type: typeOf(shape.type), internal: name };
}

export function checkGivenMember(
  checker: Checker,
  { name, shape }: GivenVariable,
  { name: written, span }: NameSyntax,
): ValueNode | ListNode | null {
  checker.isVolatile = true;
  const internal = memberKey(name, written);
  if (shape.is === 'labels') {
    if (LABEL.test(written)) return { kind: 'internal', type: 'string', internal };
    return checker.report('unknown-attribute', "A prompt's label is a letter, then letters, digits or _.", span);
  }
  const members = 'members' in shape ? shape.members : [];
  const member = findNamed(members, written);
  if (!member) {
    const known = members.map((each) => each.name);
    const listed = known.length > 0 && known.length <= MEMBERS_LISTED ? ` It has ${known.join(', ')}.` : '';
    const message = `${name} has no ${quoted(written)}.${suggestion(written, known) || listed}`;
    return checker.report('unknown-attribute', message, span);
  }
  const type = typeOf(member);
  if (shape.is === 'records')
    return { kind: 'givenList', type, internal, label: attributeReference(name, member.name) };
  return { kind: member.isList ? 'internalList' : 'internal', type, internal };
}

/** `_grid` by itself, to be counted. */
export function checkGivenRecords(checker: Checker, syntax: Syntax): ListNode | undefined {
  const given = givenAt(syntax, checker.scope);
  if (given?.shape.is !== 'records') return undefined;
  checker.isVolatile = true;
  return { kind: 'givenList', type: 'integer', internal: given.name, label: given.name };
}
