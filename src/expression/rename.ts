import { findNamed, nameKey } from '../platform/names.js';
import { parser } from './generated/parser.js';
import { givenShape } from './given.js';
import { isReservedName, isVariable, meaningOf, pipesOf, sourcesOn, type Meaning } from './names.js';
import { isClosed, readText, writeText } from './parse/text-literal.js';
import { attributeReference, isPlainName, tokensOf, writeMember, type Token } from './parse/tokens.js';
import type { Scope } from './scope.js';

type RecordRename =
  { readonly pipeId: number; readonly name: string } | { readonly attributeId: number; readonly name: string };

export type Rename = RecordRename | { readonly sequenceId: number; readonly name: string };

const SEQUENCE_FUNCTIONS = [{ name: 'nextValue' }, { name: 'curValue' }];

/** `scope` has the old names. It reads tokens, not the tree, so that a syntax error hides no reference. */
export function renameInExpression(text: string, scope: Scope, rename: Rename): string {
  const tokens = tokensOf(parser.parse(text));
  const source = ({ from, to }: Token): string => text.slice(from, to);
  const edits = new Map<Token, string | undefined>();
  tokens.forEach((token, index) => {
    if ('sequenceId' in rename) {
      const [callee, bracket] = [tokens[index - 2], tokens[index - 1]];
      if (token.type !== 'Text' || bracket?.type !== '(' || !callee || !findNamed(SEQUENCE_FUNCTIONS, source(callee)))
        return;
      const sequence = isClosed(source(token)) ? findNamed(scope.sequences ?? [], readText(source(token))) : undefined;
      if (sequence?.id === rename.sequenceId) edits.set(token, writeText(rename.name));
      return;
    }
    const isName = token.type === 'Name' && tokens[index - 1]?.type !== '.' && tokens[index + 1]?.type !== '(';
    if (!isName && token.type !== 'Variable') return;
    const meaning = isName ? meaningOf(source(token), scope) : heldBy(source(token), scope);
    if (isName) edits.set(token, renameAlone(source(token), meaning, scope, rename));
    const callee = tokens[index - 1]?.type === '(' ? tokens[index - 2] : undefined;
    const isLookedUp = isName && callee !== undefined && nameKey(source(callee)) === 'lookup';
    const member = memberAfter(tokens, isLookedUp ? closing(tokens, index - 1, '(', ')') : index);
    if (!member || !('attributeId' in rename) || (member.type === 'Text' && !isClosed(source(member)))) return;
    const name = member.type === 'Text' ? readText(source(member)) : source(member);
    const isRenamed = attributesOf(meaning, name, scope).some(({ id }) => id === rename.attributeId);
    if (isRenamed) edits.set(member, writeMember(rename.name));
  });
  return tokens.reduceRight((result, token) => {
    const edit = edits.get(token);
    return edit === undefined ? result : result.slice(0, token.from) + edit + result.slice(token.to);
  }, text);
}

/** A bare attribute gains `_this.` where it would otherwise come to mean something else. */
function renameAlone(
  written: string,
  meaning: Meaning | undefined,
  scope: Scope,
  rename: RecordRename,
): string | undefined {
  const { name } = rename;
  if ('pipeId' in rename) {
    if (meaning?.is === 'pipe' && meaning.pipe.id === rename.pipeId) return name;
    const isHidden = meaning?.is === 'attribute' && nameKey(written) === nameKey(name);
    return isHidden ? attributeReference('_this', written) : undefined;
  }
  if (meaning?.is !== 'attribute' || !meaning.sources.some(({ attribute }) => attribute.id === rename.attributeId)) {
    return undefined;
  }
  const canStandAlone = isPlainName(name) && !isReservedName(name) && !findNamed(scope.pipes, name);
  return canStandAlone ? name : attributeReference('_this', name);
}

function attributesOf(owner: Meaning | undefined, name: string, scope: Scope): { readonly id?: number }[] {
  const shape = owner?.is === 'internal' ? givenShape(owner.variable.name, scope.given) : undefined;
  if (shape && 'members' in shape) return shape.members.filter((member) => nameKey(member.name) === nameKey(name));
  const isOwn = (['_out', '_cache', '_cacheRecord'] as const).some((name) => isVariable(owner, name));
  if (!isOwn) return sourcesOn(pipesOf(owner, scope), name).map(({ attribute }) => attribute);
  const attribute = scope.out && findNamed([...scope.out.earlier, ...scope.out.later], name);
  return attribute ? [attribute] : [];
}

/** The look-up whose records a variable holds. */
function heldBy(variable: string, { variables, pipes }: Scope): Meaning | undefined {
  const held = variables?.[nameKey(variable)]?.records;
  const pipe = typeof held === 'object' ? pipes.find(({ id }) => id === held.pipeId) : undefined;
  return pipe && { is: 'pipe', pipe };
}

function closing(tokens: readonly Token[], opening: number, opens: string, closes: string): number {
  let [next, depth] = [opening, 0];
  do depth += Number(tokens[next]?.type === opens) - Number(tokens[next]?.type === closes);
  while (depth > 0 && ++next < tokens.length);
  return next;
}

/** The `x` of `in.x`, `in[1].x` or `in.1.x`. */
function memberAfter(tokens: readonly Token[], owner: number): Token | undefined {
  let next = owner + 1;
  if (tokens[next]?.type === '[') next = closing(tokens, next, '[', ']') + 1;
  else if (tokens[next + 1]?.type === 'Position') next += 2;
  const member = tokens[next + 1];
  return tokens[next]?.type === '.' && (member?.type === 'Name' || member?.type === 'Text') ? member : undefined;
}
