import { comparable } from '../../expression/index.js';
import { isNumber, isText, SCALAR_TYPES, type ScalarType } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';
import type { Attribute } from '../model.js';
import { conventionsOf } from '../reading/locale.js';
import { COMPARATORS, type Comparator } from './comparators.js';
import type { Condition } from './filter.js';
import { readLiteral } from './literal.js';

const OPERANDS: Record<Comparator['takes'], { fits: (count: number) => boolean; wanted: string }> = {
  nothing: { fits: (count) => count === 0, wanted: 'takes no value' },
  one: { fits: (count) => count === 1, wanted: 'needs one value or an expression' },
  two: {
    fits: (count) => count === 2,
    wanted: 'needs two values, or two expressions',
  },
  many: { fits: (count) => count > 0, wanted: 'needs at least one value' },
};

/** What is wrong with the condition, if anything. `expressionType` is that of its expression, where it has a sound one, as `operandType` gives it. */
export function checkCondition(
  condition: Condition,
  attribute: Attribute,
  locale: string,
  expressionType?: ScalarType | 'null' | null,
): string | null {
  const comparator: Comparator = COMPARATORS[condition.comparator];
  const subject = `"${attribute.name} ${comparator.label}"`;
  if (!isText(attribute.type) && (comparator.textOnly || condition.ignoreCase)) {
    const needsText = comparator.textOnly ? subject : 'Ignore Case';
    return `${needsText} needs text, and ${attribute.name} is of type ${SCALAR_TYPES[attribute.type].label}.`;
  }
  const { fits, wanted } = OPERANDS[comparator.takes];
  if (condition.expression !== null && condition.values.length > 0) {
    return `${subject} has both a value and an expression. Keep one.`;
  }
  if (!fits(condition.expression === null ? condition.values.length : 1)) return `${subject} ${wanted}.`;
  for (const value of condition.values) {
    // Values are spelt as the model is. Where a comma is not how people group digits, `1,234` may be meant as a fraction.
    if (isNumber(attribute.type) && value.includes(',') && conventionsOf(locale).group !== ',')
      return `Write ${quoted(value)} without a comma: a filter's numbers take a decimal point in every Locale.`;
    const literal = readLiteral(value, attribute.type);
    if ('reason' in literal) return `${subject} cannot use ${quoted(value)}, which ${literal.reason}.`;
  }
  if (expressionType === null) return `${subject} needs a list whose values are of one type.`;
  return expressionType ? typeMismatch(attribute, expressionType) : null;
}

export function typeMismatch(attribute: Attribute, type: ScalarType | 'null'): string | null {
  if (type === 'null' || comparable(attribute.type, type)) return null;
  const [own, other] = [SCALAR_TYPES[attribute.type].label, SCALAR_TYPES[type].label];
  return `${attribute.name} is of type ${own}, and cannot be compared with the ${other} that its expression gives.`;
}
