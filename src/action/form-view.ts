import type { InputField } from '../engine/actions/action.js';
import { deletedTableIds, deletesByFilter } from '../engine/actions/deletions.js';
import { showing } from '../engine/reading/shown.js';
import type { Definitions } from '../model/definitions.js';
import { isNumber } from '../platform/value-type.js';
import { counted } from '../platform/wording.js';
import type { Chosen } from '../records/chosen.js';
import { writeSeen } from '../changes/posted-save.js';
import { choiceFor } from './inputs.js';
import type { ActionDefinition } from './resolve.js';

const HINTS: Partial<Record<InputField['type'], string>> = { date: 'yyyy-mm-dd', datetime: 'yyyy-mm-dd hh:mm' };

export interface FormState {
  readonly chosen: Chosen;
  readonly count: number | null;
  readonly stamp?: string;
  readonly key: string;
  /** Empty or unset until they have been counted. */
  readonly deletions?: readonly number[];
  /** They are news, and so need a tick, which the second half of a double click cannot give. */
  readonly asksToDelete?: boolean;
  /** By the fields' names. */
  readonly texts: Readonly<Record<string, string>>;
  readonly problems?: ReadonlyMap<string, string>;
  readonly refusal?: { readonly message: string; readonly details: readonly string[] };
}

/** A field's control is named by the hexadecimal of its name, since a multipart form gives brackets a meaning. */
export function controlName({ name }: InputField): string {
  return `input-${Buffer.from(name).toString('hex')}`;
}

/** A computed Default as someone would type it. A moment is already in the system's time zone. */
export function asTyped({ system }: Definitions, field: InputField, value: string | null): string {
  if (value === null) return '';
  if (field.choices.length > 0) return choiceFor(field, value, system.timeZone) ?? '';
  if (field.type === 'datetime') return value.replace(/(\.\d+)?[+-]\d\d(:\d\d)*$/, '');
  return isNumber(field.type) || field.type === 'date' ? showing(field, system)(value) : value;
}

/** What `views/action/form.hbs` draws. */
export function formView(model: Definitions, action: ActionDefinition, state: FormState): object {
  const { chosen, texts, problems } = state;
  const first = action.inputForm.find(({ name }) => problems?.has(name)) ?? action.inputForm[0];
  const fields = action.inputForm.map((field) => {
    const value = Object.hasOwn(texts, field.name) ? texts[field.name] : '';
    return {
      ...field,
      value,
      control: controlName(field),
      problem: problems?.get(field.name),
      hint: HINTS[field.type],
      isFirst: field === first,
      options: field.choices.map((choice) => ({ value: choice, label: choice, selected: choice === value })),
    };
  });
  const counts = deletesByFilter(action) ? (state.deletions ?? []) : [state.count ?? 0];
  const deletes = deletedTableIds(action).map((id, at) => {
    const [count, table] = [counts[at], model.tables.get(id)?.name];
    return count === undefined
      ? `It deletes records of ${table}, and will first say how many.`
      : `It deletes ${counted(count, 'record')} of ${table}.`;
  });
  const table = model.tables.get(action.tableId);
  return {
    ...state,
    action,
    table,
    fields,
    deletes,
    agreed: state.deletions?.join('-'),
    seen: chosen.seen.map(writeSeen),
  };
}
