import { checkExpression, promptLabels, type Scope } from '../../expression/index.js';
import { isNumber } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';
import type { Attribute, Problem } from '../model.js';
import { conventionsOf } from '../reading/locale.js';
import { checkCondition } from './check-condition.js';
import { COMPARATORS, type Comparator } from './comparators.js';
import { conditionsOf, type Condition, type Filter } from './filter.js';
import { operandType, operandUse } from './operand.js';

export type FilterFault = Pick<Problem, 'message' | 'excerpt'>;

const BARE_PROMPT = /^\s*_prompt\s*\.\s*(\p{L}[\p{L}\d_]*)\s*$/iu;

/** What is wrong with a filter whose expressions belong to no record. */
export function checkFilter(filter: Filter | null, attributes: readonly Attribute[], scope: Scope): FilterFault[] {
  return conditionsOf(filter).flatMap((condition): FilterFault[] => {
    const attribute = attributes.find(({ id }) => id === condition.attributeId);
    if (!attribute) return [{ message: 'The filter uses an attribute that is not stored.' }];
    const text = condition.expression ?? '';
    const checked = condition.expression === null ? undefined : checkExpression(text, scope, operandUse(condition));
    const faults = (checked?.errors ?? []).map(({ message, span }) => ({ message, excerpt: { text, ...span } }));
    const type = checked?.expression && !barePrompt(condition) ? operandType(checked.expression) : undefined;
    const message = checkCondition(condition, attribute, type);
    return message ? [...faults, { message }] : faults;
  });
}

/** A filter's values are spelt as the model is. Where a comma is not how people group digits, `1,234` may be meant as a fraction. */
export function doubtfulValues(filter: Filter | null, attributes: readonly Attribute[], locale: string): FilterFault[] {
  if (conventionsOf(locale).group === ',') return [];
  return conditionsOf(filter)
    .filter(({ attributeId }) => attributes.some(({ id, type }) => id === attributeId && isNumber(type)))
    .flatMap(({ values }) => values.filter((value) => value.includes(',')))
    .map((value) => ({
      message: `Write ${quoted(value)} without a comma: a filter's numbers take a decimal point in every Locale.`,
    }));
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
