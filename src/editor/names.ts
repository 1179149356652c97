import { checkTable } from '../engine/analysis/check-table.js';
import { runScope } from '../engine/analysis/scope.js';
import { ruleScope } from '../engine/changes/check-rules.js';
import { conditionsOf } from '../engine/filter/filter.js';
import { isComputed, type Model, type Pipe } from '../engine/model.js';
import { FUNCTIONS } from '../expression/functions/table.js';
import { DATE_PARTS } from '../expression/functions/units.js';
import { givenShape } from '../expression/given.js';
import type { GivenMember, Scope } from '../expression/index.js';
import { membersOf } from '../expression/internals.js';
import { CONSTANTS, INTERNAL_VARIABLES, pullPipes } from '../expression/names.js';
import { writeText } from '../expression/parse/text-literal.js';
import { writeMember } from '../expression/parse/tokens.js';
import { describeTypes, type Type } from '../expression/types.js';
import { nameKey } from '../platform/names.js';
import { SCALAR_TYPES } from '../platform/value-type.js';
import type { Draft } from './draft.js';
import type { FunctionHelp, Member, Names, Owner } from './protocol.js';
import { ALIASES } from './spreadsheet-functions.js';

const FUNCTION_HELP = FUNCTIONS.map(({ name, forms, help, example }): FunctionHelp => ({
  name,
  forms: forms.map((form) => form.map((parameter) => ({ name: parameter.name, repeats: parameter.repeats ?? false }))),
  help,
  example,
  aliases: Object.keys(ALIASES).filter((alias) => ALIASES[alias] === name),
}));

/** What the editor offers for completion in the draft's expression. */
export function namesIn(draft: Draft): Names {
  const { model, table, objectId } = draft;
  const scope = scopeOf(draft);
  const pipes = scope.pipes.filter(({ id, gives }) => id !== objectId || gives === 'candidate');
  return namesOf(model, { ...scope, pipes }, table.pipes);
}

/** A scope's pipe that is not one of the `known` ones stands for a record of the table with its id. */
export function namesOf(model: Model, scope: Scope, known: readonly Pipe[] = []): Names {
  const pipes = scope.pipes.map(({ id, name, isPull, attributes }): Owner => {
    const pipe = known.find((each) => each.id === id);
    const source = model.tables.get(pipe?.sourceId ?? id)?.name;
    const detail = pipe
      ? `${isPull ? 'pipe' : 'look-up'} from ${source}`
      : `the record${source ? ` of ${source}` : ''}`;
    return { name, detail, members: asMembers(attributes), offersMembers: true };
  });
  const internals = INTERNAL_VARIABLES.filter(({ exists }) => exists(scope)).map(({ name }) => internal(name, scope));
  return {
    owners: [...pipes, ...internals.filter(({ members }) => members.length > 0)],
    words: [
      ...internals.filter(({ name, members }) => members.length === 0 && name !== '_out'),
      ...CONSTANTS.map((name) => ({ name, detail: 'constant' })),
      ...DATE_PARTS.map(({ name }) => ({ name, detail: 'date unit' })),
    ],
    variables: Object.values(scope.variables ?? {}).map(({ name, type, shape }) => ({
      name,
      detail: describe(type, shape === 'list'),
    })),
    sequences: (scope.sequences ?? []).map(({ name }) => ({ name, written: writeText(name), detail: 'sequence' })),
    functions: FUNCTION_HELP,
  };
}

/** The one that the checker uses. */
export function scopeOf({ model, table, objectId, property }: Draft): Scope {
  const attribute = table.attributes.find(({ id }) => id === objectId);
  if (attribute && (property !== 'expression' || !isComputed(table))) {
    const earlier = table.attributes.slice(0, table.attributes.indexOf(attribute));
    return ruleScope(model, table, property === 'expression' ? earlier : table.attributes);
  }
  if (property === 'deleteFilter') return { pipes: [] };
  const pipe = table.pipes.find(({ id }) => id === objectId);
  const row = pipe && { index: pipe.index[0], filter: conditionsOf(pipe.filter)[0], extractionFilter: pipe }[property];
  const own =
    property === 'inputMultiplier' || property === 'outputMultiplier' || property === 'retireWhen' ? property : table;
  return checkTable(model, table).scopes.get(row ?? attribute ?? own) ?? runScope(model);
}

function internal(name: string, scope: Scope): Owner {
  const shape = givenShape(name, scope.given);
  if (shape && 'members' in shape) {
    const detail = shape.is === 'records' ? 'a list of records' : 'internal variable';
    return { name, detail, members: asMembers(shape.members), offersMembers: false };
  }
  if (name === '_out')
    return { name, detail: 'earlier attributes', members: asMembers(scope.out?.earlier ?? []), offersMembers: true };
  if (name === '_cache' || name === '_cacheRecord')
    return {
      name,
      detail: 'the previous record',
      members: asMembers(scope.previous?.[name] ?? []),
      offersMembers: false,
    };
  if (name === '_this' || name === '_current') {
    const members = asMembers(pullPipes(scope).flatMap(({ attributes }) => attributes));
    return { name, detail: name === '_this' ? 'every pull pipe' : 'the input record', members, offersMembers: false };
  }
  const members = membersOf(name).map(({ name: member, value }) => ({
    name: member,
    written: member,
    detail: describe(value.type, value.isList ?? false),
  }));
  return { name, detail: 'internal variable', members, offersMembers: false };
}

function asMembers(attributes: readonly GivenMember[]): Member[] {
  const distinct = new Map(attributes.map((attribute) => [nameKey(attribute.name), attribute]));
  return [...distinct.values()].map(({ name, type }) => ({
    name,
    written: writeMember(name),
    detail: SCALAR_TYPES[type].label,
  }));
}

function describe(type: Type, isList: boolean): string {
  return isList ? 'a list' : describeTypes([type]);
}
