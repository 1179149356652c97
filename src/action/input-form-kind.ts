import { z } from 'zod';
import type { InputField } from '../engine/actions/action.js';
import { SCALAR_TYPES, type ScalarType } from '../platform/value-type.js';
import type { FieldKind } from '../property-tab/declaration.js';
import { posted } from '../property-tab/kinds/posted.js';
import { unlessEmpty } from '../property-tab/kinds/references.js';
import { NAME, TEXT } from '../property-tab/kinds/simple.js';
import { editedRows, rowNames, rowsSchema } from './rows.js';

interface Written {
  readonly name: string;
  readonly type?: ScalarType;
  readonly mandatory?: boolean;
  readonly default?: string;
  readonly choices?: string[];
}

const TYPES = Object.keys(SCALAR_TYPES) as ScalarType[];
const USAGE = 'must be a list of fields, each with a name.';

const FIELD = z.strictObject(
  {
    name: TEXT.refine((name) => NAME.safeParse(name).success, 'needs a name for each field.'),
    type: z.enum(TYPES, { error: `needs each type to be one of: ${TYPES.join(', ')}.` }).optional(),
    mandatory: z.boolean({ error: 'needs "mandatory" to be true or false.' }).optional(),
    default: TEXT.optional(),
    choices: z.array(TEXT, { error: 'needs "choices" to be a list of values.' }).optional(),
  },
  { error: USAGE },
);

export const inputFormKind: FieldKind<InputField[], Written[]> = {
  widget: 'action/input-form',
  takes:
    'a list of fields, each with a `name`, and any of `type`, `mandatory`, `default` (an expression) and `choices`',
  schema: rowsSchema(FIELD, USAGE),
  resolve: (fields) =>
    fields.map(({ name, type = 'string', mandatory = false, default: text, choices = [] }) => ({
      name: name.trim(),
      type,
      mandatory,
      defaultExpression: text ?? null,
      choices,
    })),
  write: (fields) =>
    fields.map((field) =>
      short({ ...field, default: field.defaultExpression ?? undefined, choices: [...field.choices] }),
    ),
  fromForm: (form, key) =>
    unlessEmpty(
      rowNames(form, key, 'name').map((row) =>
        short({
          name: posted(form, `${row}.name`) ?? '',
          type: TYPES.find((type) => type === posted(form, `${row}.type`)),
          mandatory: `${row}.mandatory` in form,
          default: posted(form, `${row}.default`),
          choices: (posted(form, `${row}.choices`) ?? '').split('\n').flatMap((line) => line.trim() || []),
        }),
      ),
    ),
  view: (fields = []) => ({
    rows: fields.map(({ name, type = 'string', mandatory = false, default: text = '', choices = [] }) => ({
      name,
      mandatory,
      text,
      choices: choices.join('\n'),
      types: TYPES.map((value) => ({ value, label: SCALAR_TYPES[value].label, selected: value === type })),
    })),
  }),
  summary: (fields) => fields.map(summarise).join('; '),
  editRows: (fields = [], edit) => editedRows(fields, edit, { name: '' }),
  mapExpressions: (fields, change) =>
    fields.map((field, at) => ({
      ...field,
      defaultExpression: field.defaultExpression && change(field.defaultExpression, [at]),
    })),
};

/** Without what is as it would be anyway. */
function short({ name, type = 'string', mandatory, default: text, choices = [] }: Written): Written {
  return {
    name,
    ...(type !== 'string' && { type }),
    ...(mandatory && { mandatory }),
    ...(text !== undefined && { default: text }),
    ...(choices.length > 0 && { choices }),
  };
}

function summarise({ name, type = 'string', mandatory, default: text, choices = [] }: Written): string {
  const facts = [
    SCALAR_TYPES[type].label,
    mandatory && 'mandatory',
    text && `default ${text}`,
    choices.length > 0 && `one of ${choices.map((choice) => JSON.stringify(choice)).join(', ')}`,
  ];
  return `${name} (${facts.filter(Boolean).join(', ')})`;
}
