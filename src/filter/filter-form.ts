import { COMPARATORS, type ComparatorName } from '../engine/filter/comparators.js';
import type { Form, References, RowEdit } from '../property-tab/declaration.js';
import { posted, postedList } from '../property-tab/kinds/posted.js';
import { attributeOptions } from '../property-tab/kinds/references.js';
import {
  expressionsOf,
  isCondition,
  matchOf,
  MAX_FILTER_DEPTH,
  termsOf,
  valuesOf,
  type WrittenCondition,
  type WrittenGroup,
  type WrittenTerm,
} from './written-filter.js';

const BLANK: WrittenCondition = { attribute: '', is: 'equals' };

/** A term's controls are named by its path, such as `filter.1.0.attribute`. */
export function groupFromForm(form: Form, name: string, depth = 1): WrittenGroup {
  const terms: WrittenTerm[] = [];
  for (;;) {
    const term = `${name}.${terms.length}`;
    if (`${term}.attribute` in form) terms.push(conditionFromForm(form, term));
    else if (`${term}.match` in form && depth <= MAX_FILTER_DEPTH) terms.push(groupFromForm(form, term, depth + 1));
    else return posted(form, `${name}.match`) === 'any' ? { any: terms } : { all: terms };
  }
}

function conditionFromForm(form: Form, name: string): WrittenCondition {
  const chosen = posted(form, `${name}.is`) ?? '';
  const is = Object.hasOwn(COMPARATORS, chosen) ? (chosen as ComparatorName) : 'equals';
  const condition = {
    attribute: posted(form, `${name}.attribute`) ?? '',
    is,
    ...(posted(form, `${name}.ignoreCase`) && { ignoreCase: true }),
  };
  const { takes } = COMPARATORS[is];
  const typed = postedList(form, `${name}.value`);
  const [first = ''] = typed;
  if (takes === 'nothing') return condition;
  const pair = [first, typed[1] ?? ''];
  if (posted(form, `${name}.operand`) === 'expression')
    return { ...condition, expression: takes === 'two' ? pair : first };
  if (takes === 'one') return { ...condition, value: first };
  return {
    ...condition,
    value: takes === 'two' ? pair : first.split('\n').filter((line) => line !== ''),
  };
}

export function groupView(
  group: WrittenGroup,
  references: References,
  key: string,
  path: readonly number[] = [],
): object {
  return {
    ...addressOf(key, path),
    isAny: matchOf(group) === 'any',
    terms: termsOf(group).map((term, position) =>
      isCondition(term)
        ? conditionView(term, references, key, [...path, position])
        : groupView(term, references, key, [...path, position]),
    ),
  };
}

function addressOf(key: string, path: readonly number[]): object {
  return { key, name: [key, ...path].join('.'), path: path.join('.'), isNested: path.length > 0 };
}

function conditionView(
  condition: WrittenCondition,
  references: References,
  key: string,
  path: readonly number[],
): object {
  const isExpression = condition.expression !== undefined;
  const values = isExpression ? expressionsOf(condition) : valuesOf(condition);
  const { takes } = COMPARATORS[condition.is];
  return {
    ...addressOf(key, path),
    isCondition: true,
    attributes: attributeOptions(references, condition.attribute),
    comparators: Object.entries(COMPARATORS).map(([value, { label }]) => ({
      value,
      label,
      selected: value === condition.is,
    })),
    takes,
    isExpression,
    value: takes === 'many' ? values.join('\n') : values[0],
    secondValue: values[1],
    ignoreCase: condition.ignoreCase,
  };
}

export function editGroup(group: WrittenGroup, { action, path }: RowEdit): WrittenGroup {
  const [position, ...deeper] = path;
  const terms = termsOf(group).flatMap((term, each) => {
    if (each !== position) return [term];
    if (action === 'remove' && deeper.length === 0) return [];
    return [isCondition(term) ? term : editGroup(term, { action, path: deeper })];
  });
  if (position === undefined)
    terms.push(action === 'group' ? { [matchOf(group) === 'all' ? 'any' : 'all']: [BLANK] } : BLANK);
  return { [matchOf(group)]: terms };
}
