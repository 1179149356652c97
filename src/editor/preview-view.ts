import { previewExpression, type PreviewRow } from '../engine/analysis/preview.js';
import { previewSample } from '../engine/analysis/sample-preview.js';
import { checkExpression } from '../expression/index.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { isNumber } from '../platform/value-type.js';
import type { Draft } from './draft.js';
import type { FieldDraft } from './field-draft.js';

/** What `views/editor/preview.hbs` draws, for an attribute's expression or a table's Output Filter. */
export async function previewView(context: Context, { model, table, objectId, property }: Draft): Promise<object> {
  const attribute = table.attributes.find(({ id }) => id === objectId);
  if (property !== 'expression' && property !== 'outputFilter') throw new UserError('This expression has no preview.');
  const { rows, obstacle } = await previewExpression(context, model, table, attribute ?? table);
  const judged = rows.map(({ inputs, result }) => ({
    inputs,
    result: attribute || 'error' in result ? result : { text: result.text === 'true' ? 'Kept' : 'Left out' },
  }));
  return { ...rowsView(judged), obstacle, givesNumber: attribute && isNumber(attribute.type) };
}

/** The same, for an expression or a template of any other type. */
export async function fieldPreviewView(
  context: Context,
  { model, text, spans, scope, isTemplate }: FieldDraft,
): Promise<object> {
  if (spans.length === 0) return { isPlain: true };
  const expressions = spans.flatMap(
    ({ from, to }) => checkExpression(text.slice(from, to), scope, { as: 'any' }).expression ?? [],
  );
  if (expressions.length < spans.length) return { obstacle: 'It has errors.' };
  const { rows, obstacle } = await previewSample(context, model, { text, scope, expressions, isTemplate });
  return { ...rowsView(rows), obstacle };
}

function rowsView(rows: readonly PreviewRow[]): object {
  const columns = (rows.find(({ inputs }) => inputs.length > 0)?.inputs ?? []).map(({ label }, place) => ({
    label,
    isNumber: rows.every(({ inputs }) => /^-?\d+(\.\d+)?$/.test(inputs[place]?.text ?? '0')),
  }));
  return {
    columns,
    rows: rows.map(({ inputs, result }) => ({
      inputs: columns.map((column, place) => ({ ...column, text: inputs[place] ? inputs[place].text : '' })),
      result,
    })),
  };
}
