import type { Objection, Values } from '../engine/changes/change.js';
import { readableAttributes, type Attribute } from '../engine/model.js';
import { showing, shown } from '../engine/reading/shown.js';
import { readTyped } from '../engine/reading/typed.js';
import { linksFrom } from '../engine/relations/links.js';
import { readTargets } from '../engine/relations/targets.js';
import { fileField } from '../files/file-fields.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import { keyFields } from '../relationship/key-fields.js';
import type { ViewDefinition } from '../view/resolve.js';
import type { ViewAttribute } from '../view/view.entity.js';
import { isForUsers, typeLabel, type EditableColumn } from './editing-view.js';

/** A save that was refused: what the user typed stays in the form. */
export interface Attempt {
  readonly values: Values;
  readonly note: string;
  readonly objections: readonly Objection[];
}

export interface FormContent {
  readonly model: Definitions;
  readonly table: TableDefinition;
  readonly attributes: readonly Attribute[];
  /** As they are stored, by attribute. */
  readonly values: Values;
  /** With none, nothing can be changed. */
  readonly columns: readonly EditableColumn[];
  /** The Form view that chooses and labels the fields. */
  readonly view?: ViewDefinition;
  /** The view that the record was reached by, if it is not that one. */
  readonly via?: ViewDefinition;
  readonly attempt?: Attempt;
}

export interface FieldView extends Record<string, unknown> {
  /** Its attribute's, where that is the table's own. */
  readonly id?: number;
  readonly isEditable: boolean;
  readonly problem?: string;
}

/** The fields of `changes/form`. */
export async function fieldViews(context: Context, content: FormContent): Promise<FieldView[]> {
  const { model, table, attributes, view } = content;
  const rows = view?.attributes.length ? view.attributes : attributes.map(({ id }) => ({ attributeId: id }));
  const keys = await keyFields(
    context,
    model,
    table,
    new Map(attributes.map((each) => [each.id, plainOf(content, each)])),
  );
  const fields: FieldView[] = [];
  for (const row of rows as readonly ViewAttribute[]) {
    const own = attributes.find(({ id }) => id === row.attributeId);
    if (row.relationshipId != null) fields.push(...(await relatedField(context, content, row)));
    else if (own) fields.push({ ...ownField(context, content, own, row), key: !row.selection && keys.get(own.id) });
  }
  return fields;
}

function plainOf({ model: { system }, values, attempt }: FormContent, attribute: Attribute): string | null {
  const typed = attempt?.values.get(attribute.id);
  if (typed === undefined) return shown(attribute, values.get(attribute.id), system.timeZone);
  const read = readTyped(typed ?? '', attribute, system.locale);
  return 'plain' in read ? read.plain : null;
}

function ownField({ actor }: Context, content: FormContent, attribute: Attribute, row: ViewAttribute): FieldView {
  const { model, values, columns, view, via = view, attempt } = content;
  const { id, name, mandatory } = attribute;
  const column = columns.find((each) => each.id === id);
  const isEditable = column !== undefined && !column.fixed;
  const kept = values.get(id) ?? null;
  // A format may round, so what can be typed over is shown whole.
  const stored = kept && showing(attribute, model.system, isEditable ? null : row.format)(kept);
  const value = attempt?.values.has(id) ? attempt.values.get(id) : stored;
  const { timeZone } = model.system;
  const type = isForUsers(actor, via?.id) ? attribute.type === 'datetime' && timeZone : typeLabel(attribute, timeZone);
  return {
    ...column,
    ...fileField({ model, actor }, { ...attribute, display: row.display ?? attribute.display }, value, isEditable),
    ...{ id, stored, value, isEditable, name: row.label ?? name },
    type: [type, isEditable && mandatory && 'Mandatory'].filter(Boolean).join(', '),
    multiline: attribute.type === 'bigstring' || /[\r\n]/.test(value ?? ''),
    problem: problemsOf(attempt, (about) => about === id),
    picker: row.selection && view && `/views/${view.id}/selection/${id}`,
  };
}

async function relatedField(context: Context, content: FormContent, row: ViewAttribute): Promise<FieldView[]> {
  const { model, table, values } = content;
  const link = linksFrom(model, table).find(({ id }) => id === row.relationshipId);
  if (!link || !readableAttributes(link.target).some(({ id }) => id === row.attributeId)) return [];
  const key = values.get(link.foreignKey.id);
  const { attributes, records } = await readTargets(context, link, [key], [row.attributeId]);
  return attributes.map((attribute) => {
    const [stored = null] = records.get(key ?? '') ?? [];
    const value = stored && showing(attribute, model.system, row.format)(stored);
    const display = row.display ?? attribute.display;
    return {
      ...fileField({ model, actor: context.actor }, { ...attribute, display }, value, false),
      ...{ value, isEditable: false, name: row.label ?? `${link.name} ${attribute.name}` },
      type: isForUsers(context.actor, content.view?.id) ? '' : `From ${link.target.name}`,
    };
  });
}

/** It includes what is wrong with attributes that have no field. */
export function refusalOf(attempt: Attempt | undefined, fields: readonly FieldView[]): string | undefined {
  return attempt && `Nothing was saved. ${problemsOf(attempt, (about) => !fields.some(({ id }) => id === about))}`;
}

function problemsOf(attempt: Attempt | undefined, isAbout: (attributeId: number | null) => boolean): string {
  return (attempt?.objections ?? [])
    .filter(({ attributeId }) => isAbout(attributeId))
    .map(({ message }) => message)
    .join(' ');
}
