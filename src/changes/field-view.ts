import type { Objection, Values } from '../engine/changes/change.js';
import type { Attribute } from '../engine/model.js';
import { fileField } from '../files/file-fields.js';
import type { Definitions } from '../model/definitions.js';
import type { Actor } from '../platform/context.js';
import { typeLabel, type EditableColumn } from './editing-view.js';

/** A save that was refused: what the user typed stays in the form. */
export interface Attempt {
  readonly values: Values;
  readonly note: string;
  readonly objections: readonly Objection[];
}

interface Field {
  readonly attribute: Attribute;
  readonly column: EditableColumn | undefined;
  /** As it is shown. */
  readonly stored: string | null;
  readonly isEditable: boolean;
}

/** One field of `changes/form`. */
export function fieldView(
  viewer: { model: Definitions; actor: Actor },
  { attribute, column, stored, isEditable }: Field,
  attempt: Attempt | undefined,
): { isEditable: boolean } & Record<string, unknown> {
  const { id, name, mandatory } = attribute;
  const value = attempt?.values.has(id) ? attempt.values.get(id) : stored;
  return {
    ...column,
    ...fileField(viewer, attribute, value, isEditable),
    ...{ id, name, stored, value, mandatory, isEditable },
    type: typeLabel(attribute, viewer.model.system.timeZone),
    multiline: attribute.type === 'bigstring' || /[\r\n]/.test(value ?? ''),
    problem: problemsOf(attempt, id),
  };
}

export function refusalOf(attempt: Attempt | undefined): string | undefined {
  return attempt && `Nothing was saved. ${problemsOf(attempt, null)}`;
}

function problemsOf(attempt: Attempt | undefined, attributeId: number | null): string {
  return (attempt?.objections ?? [])
    .filter((objection) => objection.attributeId === attributeId)
    .map(({ message }) => message)
    .join(' ');
}
