import { COMPARATORS } from '../engine/filter/comparators.js';
import type { Condition, Filter } from '../engine/filter/filter.js';
import type { FieldKind, References } from '../property-tab/declaration.js';
import { attributeId, attributeName } from '../property-tab/kinds/references.js';
import { editGroup, groupFromForm, groupView } from './filter-form.js';
import {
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
  editRows: (group = {}, edit) => editGroup(group, edit),
};

function resolveGroup(group: WrittenGroup, references: References): Filter {
  const resolveCondition = (term: WrittenCondition): Condition => ({
    attributeId: attributeId(references, term.attribute),
    comparator: term.is,
    values: valuesOf(term),
    expression: term.expression ?? null,
    ignoreCase: term.ignoreCase ?? false,
  });
  return {
    match: matchOf(group),
    terms: termsOf(group).map((term) => (isCondition(term) ? resolveCondition(term) : resolveGroup(term, references))),
  };
}

function writeGroup({ match, terms }: Filter, references: References): WrittenGroup {
  const writeCondition = ({
    attributeId: id,
    comparator,
    values,
    expression,
    ignoreCase,
  }: Condition): WrittenCondition => ({
    attribute: attributeName(references, id),
    is: comparator,
    ...(values.length > 0 && {
      value: values.length === 1 && COMPARATORS[comparator].takes === 'one' ? values[0] : [...values],
    }),
    ...(expression !== null && { expression }),
    ...(ignoreCase && { ignoreCase }),
  });
  return { [match]: terms.map((term) => ('terms' in term ? writeGroup(term, references) : writeCondition(term))) };
}

function summarise(term: WrittenTerm): string {
  if (isCondition(term)) {
    const operand =
      term.expression ??
      valuesOf(term)
        .map((value) => JSON.stringify(value))
        .join(', ');
    return [term.attribute, COMPARATORS[term.is].label, operand, term.ignoreCase && 'ignoring case']
      .filter(Boolean)
      .join(' ');
  }
  const parts = termsOf(term).map((each) => (isCondition(each) ? summarise(each) : `(${summarise(each)})`));
  return parts.join(matchOf(term) === 'all' ? ' and ' : ' or ');
}
