import { checkExpression, promptLabels, type Scope } from '../../expression/index.js';
import type { Attribute, Problem } from '../model.js';
import { checkCondition } from './check-condition.js';
import { COMPARATORS, type Comparator } from './comparators.js';
import { conditionsOf, type Condition, type Filter } from './filter.js';
import { operandType, operandUse } from './operand.js';

export type FilterFault = Pick<Problem, 'message' | 'excerpt'>;

const BARE_PROMPT = /^\s*_prompt\s*\.\s*(\p{L}[\p{L}\d_]*)\s*$/iu;

/** What is wrong with a filter whose expressions belong to no record. */
export function checkFilter(
  filter: Filter | null,
  attributes: readonly Attribute[],
  scope: Scope,
  locale: string,
): FilterFault[] {
  return conditionsOf(filter).flatMap((condition): FilterFault[] => {
    const attribute = attributes.find(({ id }) => id === condition.attributeId);
    if (!attribute) return [{ message: 'The filter uses an attribute that is not stored.' }];
    const text = condition.expression ?? '';
    const checked = condition.expression === null ? undefined : checkExpression(text, scope, operandUse(condition));
    const faults = (checked?.errors ?? []).map(({ message, span }) => ({ message, excerpt: { text, ...span } }));
    const type = checked?.expression && !barePrompt(condition) ? operandType(checked.expression) : undefined;
    const message = checkCondition(condition, attribute, locale, type);
    return message ? [...faults, { message }] : faults;
  });
}

/** The label, where the condition's value is just a prompt. Its answer is then read as a value of the attribute's type. */
export function barePrompt({ expression, comparator }: Condition): string | undefined {
  const { takes }: Comparator = COMPARATORS[comparator];
  return takes === 'one' || takes === 'many' ? BARE_PROMPT.exec(expression ?? '')?.[1] : undefined;
}

/** The labels that the filters ask for. */
export function promptsOf(...filters: (Filter | null)[]): string[] {
  return promptLabels(filters.flatMap(conditionsOf).flatMap(({ expression }) => expression ?? []));
}
