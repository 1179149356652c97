import { z } from 'zod';
import type { AggregateAttribute, AggregateFunction, PassedAttribute } from '../engine/model.js';
import { UserError } from '../platform/user-error.js';
import type { FieldKind } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import {
  attributeId,
  attributeIds,
  attributeName,
  attributeOptions,
  editList,
  unlessEmpty,
} from '../property-tab/kinds/references.js';
import { NAME, TEXT } from '../property-tab/kinds/simple.js';

interface PassedRow {
  readonly attribute: string;
  readonly label?: string;
}

type Passed = string | PassedRow;

function rowOf(written: Passed): PassedRow {
  return typeof written === 'string' ? { attribute: written } : written;
}

const PASSED_USAGE = 'must be a list such as [Account, { attribute: Net, label: Amount }].';

export const passedKind: FieldKind<PassedAttribute[], Passed[]> = {
  widget: 'rows',
  takes: 'a list of attribute names, or of `attribute` with `label`',
  schema: z.array(
    z.union([TEXT, z.strictObject({ attribute: TEXT, label: NAME.optional() })], { error: PASSED_USAGE }),
    { error: PASSED_USAGE },
  ),
  resolve: (list, references) =>
    list
      .map(rowOf)
      .map(({ attribute, label }) => ({ attributeId: attributeId(references, attribute), label: label ?? null })),
  write: (list, references) =>
    list.map(({ attributeId: id, label }) => {
      const attribute = attributeName(references, id);
      return label === null ? attribute : { attribute, label };
    }),
  fromForm: (form, key) => {
    const labels = postedList(form, `${key}.label`).map((label) => label.trim());
    return unlessEmpty(
      postedList(form, `${key}.attribute`).map((attribute, row) =>
        labels[row] ? { attribute, label: labels[row] } : attribute,
      ),
    );
  },
  view: (list = [], references) => ({
    hasLabel: true,
    rows: list
      .map(rowOf)
      .map(({ attribute, label }) => ({ attributes: attributeOptions(references, attribute), passedAs: label })),
  }),
  summary: (list) =>
    list
      .map(rowOf)
      .map(({ attribute, label }) => (label ? `${attribute} as ${label}` : attribute))
      .join(', '),
  ids: attributeIds,
  editRows: (list = [], edit) => editList<Passed>(list, edit, ''),
};

export const FUNCTIONS: Record<AggregateFunction, string> = {
  count: 'Count',
  distinct: 'Distinct',
  sum: 'Sum',
  average: 'Average',
  minimum: 'Minimum',
  maximum: 'Maximum',
  percent: 'Percent',
};

export const FUNCTION_NAMES = Object.keys(FUNCTIONS) as AggregateFunction[];

interface AggregateRow {
  readonly name: string;
  readonly attribute: string;
  readonly function: AggregateFunction;
}

const AGGREGATE_USAGE = 'must be a list such as [{ name: Paid, attribute: Amount, function: sum }].';

export const aggregatesKind: FieldKind<AggregateAttribute[], AggregateRow[]> = {
  widget: 'rows',
  takes: `a list of \`name\`, \`attribute\` and \`function\` (${FUNCTION_NAMES.join(', ')})`,
  schema: z.array(
    z.strictObject(
      {
        name: z.string({ error: AGGREGATE_USAGE }),
        attribute: z.string({ error: AGGREGATE_USAGE }),
        function: z.enum(FUNCTION_NAMES, { error: `need "function" to be one of: ${FUNCTION_NAMES.join(', ')}.` }),
      },
      { error: AGGREGATE_USAGE },
    ),
    { error: AGGREGATE_USAGE },
  ),
  resolve: (rows, references) =>
    rows.map((row) => {
      const name = NAME.safeParse(row.name);
      if (!name.success) throw new UserError(`An aggregate attribute's name ${name.error.issues[0]?.message}`);
      return { name: name.data, attributeId: attributeId(references, row.attribute), function: row.function };
    }),
  write: (aggregates, references) =>
    aggregates.map((each) => ({
      name: each.name,
      attribute: attributeName(references, each.attributeId),
      function: each.function,
    })),
  fromForm: (form, key) => {
    const [names, functions] = [postedList(form, `${key}.name`), postedList(form, `${key}.function`)];
    return unlessEmpty(
      postedList(form, `${key}.attribute`).map((attribute, row) => ({
        name: names[row] ?? '',
        attribute,
        function: FUNCTION_NAMES.find((name) => name === functions[row]) ?? 'sum',
      })),
    );
  },
  view: (rows = [], references) => ({
    rows: rows.map((row) => ({
      name: row.name,
      attributes: attributeOptions(references, row.attribute),
      functions: FUNCTION_NAMES.map((value) => ({ value, label: FUNCTIONS[value], selected: value === row.function })),
    })),
  }),
  summary: (rows) => rows.map((row) => `${row.name} = ${FUNCTIONS[row.function]} of ${row.attribute}`).join(', '),
  ids: attributeIds,
  editRows: (rows = [], edit) => editList<AggregateRow>(rows, edit, { name: '', attribute: '', function: 'sum' }),
};
