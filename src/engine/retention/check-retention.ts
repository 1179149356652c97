import { checkExpression, type CheckedExpression } from '../../expression/index.js';
import { checkCondition } from '../filter/check-condition.js';
import { conditionsOf, type Condition } from '../filter/filter.js';
import { operandType, operandUse } from '../filter/operand.js';
import { readableAttributes, type Finding, type Model, type Table } from '../model.js';

export interface CheckedFilter {
  readonly findings: readonly Finding[];
  readonly expressions: ReadonlyMap<Condition, CheckedExpression>;
}

export function checkRetention(model: Model, table: Table): Finding[] {
  if (table.retainAll) return [];
  const keeps = [table.keepDays, table.keepRecordsets, table.keepSupersededDays, table.keepSupersededRecordsets];
  if (keeps.some((keep) => keep !== null)) return [...checkDeleteFilter(model, table).findings];
  return [{ objectId: table.id, property: 'retainAll', message: 'Tick Retain All Data, or say how much to keep.' }];
}

/** Its expressions belong to no record, and draw from no sequence. */
export function checkDeleteFilter({ system }: Model, table: Table): CheckedFilter {
  const field = { objectId: table.id, property: 'deleteFilter' };
  const findings: Finding[] = [];
  const expressions = new Map<Condition, CheckedExpression>();
  for (const condition of conditionsOf(table.deleteFilter)) {
    const text = condition.expression;
    if (text !== null) {
      const { expression, errors } = checkExpression(text, { pipes: [], sequences: [] }, operandUse(condition));
      findings.push(...errors.map(({ message, span }) => ({ ...field, message, excerpt: { text, ...span } })));
      if (expression) expressions.set(condition, expression);
    }
    const attribute = readableAttributes(table).find(({ id }) => id === condition.attributeId);
    const expression = expressions.get(condition);
    const message = attribute
      ? checkCondition(condition, attribute, system.locale, expression && operandType(expression))
      : 'The delete filter uses an attribute that is not stored.';
    if (message) findings.push({ ...field, message });
  }
  return { findings, expressions };
}
