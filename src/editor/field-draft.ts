import { modelScope } from '../engine/analysis/scope.js';
import { templateSpans, type Scope, type Span } from '../expression/index.js';
import { isTable, tableWithId, type Definitions, type ModelObject } from '../model/definitions.js';
import { referencesOf, tableDocument } from '../model/documents.js';
import { expressionsIn, scopeOf } from '../model/expressions.js';
import { locate, withObject, type Located } from '../model/locate.js';
import { newObject } from '../model/object-types.js';
import type { Address } from '../model/objects.service.js';
import { keyOf, type Field, type Form } from '../property-tab/declaration.js';
import { asMeant, readDocument } from '../property-tab/document.js';
import { documentFromForm } from '../property-tab/form.js';
import { posted, postedList } from '../property-tab/kinds/posted.js';
import { controlOf, UNSAVED_ID, type Control } from './control.js';

/** Stands in for the text, to find where in its field's value a control's expression ends up. */
const MARKER = '$beingEdited';
const MARKED = { text: `\${${MARKER}}`, sql: `{${MARKER}}` };

/** Their expressions are checked together, with the table's run. */
const OF_A_TABLE = ['attribute', 'pipe'];

/** One expression or template of any type's tab, in the model as it would be if the tab were saved. */
export interface FieldDraft {
  readonly model: Definitions;
  readonly located: Located;
  readonly field: Field;
  readonly text: string;
  readonly isTemplate: boolean;
  /** Where the text's expressions stand. */
  readonly spans: readonly Span[];
  readonly unclosed?: Span;
  readonly scope: Scope;
  /** Its field could be read, so the object's problems are those of what has been typed. */
  readonly isRead: boolean;
}

/** Undefined for an expression of a table's own, unless its type gives it a scope. */
export function fieldDraftOf(saved: Definitions, address: Address, form: Form): FieldDraft | undefined {
  const { type } = address;
  const control = controlOf(type, form);
  const isTables = OF_A_TABLE.includes(type.declaration.name) || (type.collection === 'tables' && !type.list);
  if (isTables && !type.scope) return undefined;
  const { field, text } = control;
  const template = posted(form, '_template');
  const marker = template === 'text' || template === 'sql' ? MARKED[template] : MARKER;
  const marked = expressionsIn(drafted(saved, address, withText(form, control, marker), field).located);
  const at = marked.find((written) => written.text === MARKER)?.at ?? control.path;
  const { model, located, isRead } = drafted(saved, address, form, field);
  if (isTables && !type.scope?.(model, located.object, field.property, at)) return undefined;
  const scope = scopeOf(model, located, { text, field, at }) ?? modelScope(model);
  const found = template === 'sql' ? { spans: boundSpans(located, field, text) } : templateSpans(text);
  const whole = { spans: [{ from: 0, to: text.length }] };
  return {
    model,
    located,
    field,
    text,
    scope,
    isRead,
    isTemplate: template !== undefined,
    ...(template ? found : whole),
  };
}

/** A field that cannot be read yet keeps its saved value. */
function drafted(
  saved: Definitions,
  address: Address,
  form: Form,
  field: Field,
): Pick<FieldDraft, 'model' | 'located' | 'isRead'> {
  const { type } = address;
  const old = address.id === null ? null : locate(saved, address.id);
  const tableId = address.id === null ? address.tableId : old?.root.id;
  const owner = type.list ? tableWithId(saved, tableId ?? 0) : undefined;
  const parent = owner ? tableDocument(owner) : {};
  const document = asMeant(type.declaration, documentFromForm(type.declaration, form), parent);
  const table = owner ?? (isTable(old?.object) ? old.object : undefined);
  const { values, problems } = readDocument(
    type.declaration,
    document,
    referencesOf(saved, type, document, table),
    parent,
  );
  const start = old?.object ?? {
    ...newObject(type, { id: UNSAVED_ID }),
    name: '',
    ...(owner && { tableId: owner.id }),
  };
  const object: ModelObject = { ...start, ...values };
  const model = withObject(saved, type, object);
  const known = !problems.some(({ path }) => path[0] === keyOf(field));
  return { model, located: locate(model, object.id), isRead: known };
}

function withText(form: Form, { name, row }: Control, text: string): Form {
  return { ...form, [name]: postedList(form, name).with(row, text) };
}

/** Only the field's kind knows which braces of a statement hold expressions. */
function boundSpans(located: Located, field: Field, text: string): Span[] {
  const spans: Span[] = [];
  for (const written of expressionsIn(located).filter((each) => each.field === field)) {
    const from = text.indexOf(`{${written.text}}`, spans.at(-1)?.to) + 1;
    if (from > 0) spans.push({ from, to: from + written.text.length });
  }
  return spans.sort((a, b) => a.from - b.from);
}
