import { COMPARATORS } from '../engine/filter/comparators.js';
import { conditionsOf, mapConditions, type Condition, type Filter } from '../engine/filter/filter.js';
import type { FieldKind, References } from '../property-tab/declaration.js';
import { attributeId, attributeIds, attributeName } from '../property-tab/kinds/references.js';
import { between, endsOf, isBetween } from './between.js';
import { editGroup, groupFromForm, groupView } from './filter-form.js';
import {
  expressionsOf,
  groupSchema,
  isCondition,
  matchOf,
  termsOf,
  valuesOf,
  type WrittenCondition,
  type WrittenGroup,
  type WrittenTerm,
} from './written-filter.js';

export const filterKind: FieldKind<Filter, WrittenGroup> = {
  widget: 'filter',
  takes: '`all` or `any`, with a list of conditions and further groups',
  schema: groupSchema(),
  resolve: resolveGroup,
  write: writeGroup,
  fromForm: (form, key) => {
    const group = groupFromForm(form, key);
    return termsOf(group).length > 0 ? group : undefined;
  },
  view: (group = {}, references, key) => ({ group: groupView(group, references, key) }),
  summary: summarise,
  ids: (filter) => attributeIds(conditionsOf(filter)),
  mapExpressions: (filter, change) =>
    mapConditions(filter, (each) => ({ ...each, expression: each.expression && change(each.expression) })),
  editRows: (group = {}, edit) => editGroup(group, edit),
};

function resolveGroup(group: WrittenGroup, references: References): Filter {
  return {
    match: matchOf(group),
    terms: termsOf(group).map((term) =>
      isCondition(term) ? resolveCondition(term, references) : resolveGroup(term, references),
    ),
  };
}

function resolveCondition(term: WrittenCondition, references: References): Condition | Filter {
  const { is, expression } = term;
  const expressions = is === 'between' && typeof expression === 'string' ? endsOf(expression) : expressionsOf(term);
  const condition = {
    attributeId: attributeId(references, term.attribute),
    comparator: term.is,
    values: valuesOf(term),
    expression: expressions[0] ?? null,
    ignoreCase: term.ignoreCase ?? false,
  };
  return expressions.length > 1 ? between(condition, expressions) : condition;
}

function writeGroup({ match, terms }: Filter, references: References): WrittenGroup {
  return { [match]: terms.map((term) => writeTerm(term, references)) };
}

function writeTerm(term: Filter | Condition, references: References): WrittenTerm {
  if (!('terms' in term)) return writeCondition(term, references);
  if (!isBetween(term)) return writeGroup(term, references);
  const expression = term.terms.map((each) => each.expression ?? '');
  return { ...writeCondition(term.terms[0], references), is: 'between', expression };
}

function writeCondition(condition: Condition, references: References): WrittenCondition {
  const { comparator, values, expression, ignoreCase } = condition;
  return {
    attribute: attributeName(references, condition.attributeId),
    is: comparator,
    ...(values.length > 0 && {
      value: values.length === 1 && COMPARATORS[comparator].takes === 'one' ? values[0] : [...values],
    }),
    ...(expression !== null && { expression }),
    ...(ignoreCase && { ignoreCase }),
  };
}

function summarise(term: WrittenTerm): string {
  if (isCondition(term)) {
    const operand = [...expressionsOf(term), ...valuesOf(term).map((value) => JSON.stringify(value))].join(', ');
    return [term.attribute, COMPARATORS[term.is].label, operand, term.ignoreCase && 'ignoring case']
      .filter(Boolean)
      .join(' ');
  }
  const parts = termsOf(term).map((each) => (isCondition(each) ? summarise(each) : `(${summarise(each)})`));
  return parts.join(matchOf(term) === 'all' ? ' and ' : ' or ');
}
