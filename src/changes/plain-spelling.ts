import { ChangesRefusedError, type Change, type Objection } from '../engine/changes/change.js';
import { describeRuleFailure } from '../engine/changes/rule-statement.js';
import { readTyped } from '../engine/reading/typed.js';
import { tableWithId } from '../model/definitions.js';
import type { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';

/** Changes as they were typed in the system's Locale, in the spelling that the engine reads. */
export async function inPlainSpelling(
  context: Context,
  models: ModelService,
  tableId: number,
  changes: readonly Change[],
): Promise<Change[]> {
  const model = await models.current(context);
  const attributes = new Map(tableWithId(model, tableId).attributes.map((attribute) => [attribute.id, attribute]));
  const objections: Objection[] = [];
  const plain = changes.map((change, index) => {
    if (change.action === 'delete') return change;
    const values = new Map(change.values);
    for (const [attributeId, value] of change.values) {
      const attribute = attributes.get(attributeId);
      if (!attribute || value === null) continue;
      const typed = readTyped(value, attribute, model.system.locale);
      if ('plain' in typed) values.set(attributeId, typed.plain);
      else objections.push({ index, attributeId, message: describeRuleFailure({ attribute, value, ...typed }) });
    }
    return { ...change, values };
  });
  if (objections.length === 0) return plain;
  const details = objections.map(({ message }) => message);
  throw new ChangesRefusedError('Nothing was saved.', details, tableId, objections);
}
