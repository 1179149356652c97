import { previewExpression, type PreviewRow } from '../engine/analysis/preview.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { isNumber } from '../platform/value-type.js';
import type { Draft } from './draft.js';

/** What `views/editor/preview.hbs` draws, for an attribute's expression or a table's Output Filter. */
export async function previewView(context: Context, { model, table, objectId, property }: Draft): Promise<object> {
  const attribute = table.attributes.find(({ id }) => id === objectId);
  if (property !== 'expression' && property !== 'outputFilter') throw new UserError('This expression has no preview.');
  const { rows, obstacle } = await previewExpression(context, model, table, attribute ?? table);
  const columns = (rows.find(({ inputs }) => inputs.length > 0)?.inputs ?? []).map(({ label }, place) => ({
    label,
    isNumber: rows.every(({ inputs }) => /^-?\d+(\.\d+)?$/.test(inputs[place]?.text ?? '0')),
  }));
  const resultView = (result: PreviewRow['result']): object => {
    if (attribute || 'error' in result) return result;
    return { text: result.text === 'true' ? 'Kept' : 'Left out' };
  };
  return {
    obstacle,
    columns,
    givesNumber: attribute && isNumber(attribute.type),
    rows: rows.map(({ inputs, result }) => ({
      inputs: columns.map((column, place) => ({ ...column, text: inputs[place] ? inputs[place].text : '' })),
      result: resultView(result),
    })),
  };
}
