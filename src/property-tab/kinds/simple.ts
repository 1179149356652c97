import { z } from 'zod';
import { MAX_NAME_LENGTH } from '../../platform/names.js';
import { formatCount } from '../../platform/wording.js';
import type { FieldKind } from '../declaration.js';
import { posted, postedList } from './posted.js';

const MAX_TEXT_LENGTH = 100_000;

/** YAML reads a bare `true` as a boolean, where the user means the word. */
export const TEXT = z
  .union([z.string(), z.boolean().transform(String)], { error: 'must be text. In a model file, put it in quotes.' })
  .refine((text) => text.length <= MAX_TEXT_LENGTH, `is longer than ${formatCount(MAX_TEXT_LENGTH)} characters.`)
  .refine((text) => !/[\0\p{Surrogate}]/u.test(text), 'holds a character that cannot be stored.');

function plain(widget: string, takes: string, schema: z.ZodType<string>, view: object = {}): FieldKind<string, string> {
  return {
    widget,
    takes,
    schema,
    resolve: (written) => written,
    write: (value) => value,
    fromForm: posted,
    view: (value) => ({ value, ...view }),
    summary: (written) => written,
  };
}

export const NAME = TEXT.transform((name) => name.trim())
  .refine((name) => name !== '', 'is needed.')
  .refine((name) => Array.from(name).length <= MAX_NAME_LENGTH, `is longer than ${MAX_NAME_LENGTH} characters.`);

export function nameKind(schema: z.ZodType<string> = NAME): FieldKind<string, string> {
  return plain('text', 'text', schema);
}

export function textKind(takes: string, schema: z.ZodType<string>, view: object = {}): FieldKind<string, string> {
  return plain('text', takes, schema, view);
}

export const dateKind = textKind(
  'a date, such as `2026-03-31`',
  TEXT.transform((text) => text.trim()).refine(
    (text) => z.iso.date().safeParse(text).success && !text.startsWith('0000'),
    'must be a date, such as 2026-03-31.',
  ),
  { short: true, placeholder: 'yyyy-mm-dd' },
);

/** A list in a model file, and one item a line on a tab. */
export function linesKind(takes: string, item: z.ZodType<string>): FieldKind<string[], string[]> {
  return {
    widget: 'multiline',
    takes,
    schema: z.array(item, { error: `must be ${takes}.` }),
    resolve: (written) => written,
    write: (value) => value,
    fromForm: (form, key) =>
      posted(form, key)
        ?.split('\n')
        .map((line) => line.trim())
        .filter((line) => line !== ''),
    view: (lines = []) => ({ value: lines.join('\n'), placeholder: 'One a line' }),
    summary: (lines) => lines.join(', '),
  };
}

export const multilineKind = plain('multiline', 'text', TEXT);

function inExpressionEditor(view: object): FieldKind<string, string> {
  return { ...plain('expression', 'an expression', TEXT, view), mapExpressions: (text, change) => change(text) };
}

export const expressionKind = inExpressionEditor({ previews: true });

/** For an expression that has no preview, such as one about records that are yet to be typed. */
export const ruleKind = inExpressionEditor({});

export function wholeNumberKind(least: number, most: number): FieldKind<number, string | number> {
  const takes = `a whole number from ${formatCount(least)} to ${formatCount(most)}`;
  const inRange = (written: string | number): boolean =>
    /^\s*-?\d+\s*$/.test(String(written)) && +written >= least && +written <= most;
  return {
    widget: 'text',
    takes,
    schema: z
      .union([z.string(), z.number()], { error: `must be ${takes}.` })
      .refine(inRange, `must be ${takes}.`)
      .meta({ type: ['integer', 'string'], minimum: least, maximum: most, pattern: '^-?\\d+$' }),
    resolve: (written) => Number(written) || 0,
    write: (value) => value,
    fromForm: posted,
    view: (value) => ({ value, short: true, numeric: least >= 0 }),
    summary: (written) => String(written).trim(),
  };
}

const LONG_NUMBER = 'a whole number of up to 18 digits';

/** Held as text, since a JavaScript number would lose the last digits. */
export const longNumberKind: FieldKind<string, string | bigint> = {
  widget: 'text',
  takes: LONG_NUMBER,
  schema: z
    .union([z.string(), z.bigint()], { error: `must be ${LONG_NUMBER}.` })
    .refine((written) => /^\s*\d{1,18}\s*$/.test(String(written)), `must be ${LONG_NUMBER}.`)
    .meta({ type: ['integer', 'string'], minimum: 0, pattern: '^\\d{1,18}$' }),
  resolve: (written) => String(BigInt(written)),
  write: BigInt,
  fromForm: posted,
  view: (value) => ({ value, short: true, numeric: true }),
  summary: (written) => String(written).trim(),
};

export const checkboxKind: FieldKind<boolean, boolean> = {
  widget: 'checkbox',
  takes: '`true` or `false`',
  schema: z.boolean({ error: 'must be true or false.' }),
  resolve: (written) => written,
  write: (value) => value,
  // An unticked box posts nothing, so its widget posts "off" beside it.
  fromForm: (form, key) => (key in form ? postedList(form, key).includes('on') : undefined),
  view: (checked) => ({ checked }),
  summary: (written) => (written ? 'Yes' : 'No'),
};

/** `blank` labels the choice of leaving it unset, where that is allowed. */
export function choiceKind(
  choices: Readonly<Record<string, { readonly label: string }>>,
  blank?: string,
): FieldKind<string, string> {
  const values = Object.keys(choices);
  const options = [
    ...(blank ? [{ value: '', label: blank }] : []),
    ...values.map((value) => ({ value, label: choices[value]?.label })),
  ];
  return {
    ...plain(
      'select',
      values.map((value) => `\`${value}\``).join(', '),
      z.enum(values, { error: `must be one of: ${values.join(', ')}.` }),
    ),
    view: (chosen) => ({ options: options.map((option) => ({ ...option, selected: option.value === chosen })) }),
    summary: (written) => choices[written]?.label ?? written,
  };
}
