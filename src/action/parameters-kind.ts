import { z } from 'zod';
import type { ContextParameter } from '../engine/actions/action.js';
import type { FieldKind } from '../property-tab/declaration.js';
import { posted } from '../property-tab/kinds/posted.js';
import { unlessEmpty } from '../property-tab/kinds/references.js';
import { NAME, TEXT } from '../property-tab/kinds/simple.js';
import { editedRows, rowNames, rowsSchema } from './rows.js';

const USAGE = 'must be a list of rows, each with a name and an expression.';

const PARAMETER = z.strictObject(
  { name: TEXT.refine((name) => NAME.safeParse(name).success, 'needs a name for each row.'), expression: TEXT },
  { error: USAGE },
);

export const parametersKind: FieldKind<ContextParameter[], ContextParameter[]> = {
  widget: 'action/parameters',
  takes: 'a list of rows, each with a `name` and an `expression`',
  schema: rowsSchema(PARAMETER, USAGE),
  resolve: (rows) => rows.map(({ name, expression }) => ({ name: name.trim(), expression })),
  write: (rows) => rows.map(({ name, expression }) => ({ name, expression })),
  fromForm: (form, key) =>
    unlessEmpty(
      rowNames(form, key, 'name').map((row) => ({
        name: posted(form, `${row}.name`) ?? '',
        expression: posted(form, `${row}.expression`) ?? '',
      })),
    ),
  view: (rows = []) => ({ rows }),
  summary: (rows) => rows.map(({ name, expression }) => `${name} = ${expression}`).join('; '),
  editRows: (rows = [], edit) => editedRows(rows, edit, { name: '', expression: '' }),
  mapExpressions: (rows, change) => rows.map((row, at) => ({ ...row, expression: change(row.expression, [at]) })),
};
