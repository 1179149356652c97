import type { Request } from 'express';
import type { ColumnChoice, ReadOptions } from '../formats/read-options.js';
import { SCALAR_TYPES, type ScalarType } from '../platform/value-type.js';
import { formField } from '../platform/web/fields.js';
import { numberParameter } from '../platform/web/parameters.js';
import type { ImportChoices } from './import-request.js';
import { OPTION_LABELS, withOption } from './option-values.js';

type Form = Readonly<Record<string, unknown>> | undefined;

/** A list of attributes offers this beside their names, which never start with a space. */
export const LEFT_OUT = ' out';

/** The choices that a preview's form has posted. */
export function postedChoices(request: Request, before: ImportChoices): ImportChoices {
  const form = request.body as Form;
  const field = (name: string): string => formField(request, name);
  const chosenId = field('table') === 'new' || field('table') === '' ? null : numberParameter(form, 'table');
  let options: ReadOptions = { columns: chosenId === before.chosenId ? postedColumns(request) : [] };
  for (const name of Object.keys(OPTION_LABELS)) options = withOption(options, name, field(name));
  const [, asked = '', answer = ''] = /^(\w+)=(.*)$/s.exec(field('answer')) ?? [];
  return {
    tableName: form?.name === undefined ? before.tableName : field('name'),
    chosenId,
    append: field('range') === 'all',
    key: [form?.key].flat().filter((name): name is string => typeof name === 'string' && name !== ''),
    force: field('force') !== '',
    skipBadRows: field('skipBadRows') !== '',
    forget: field('forget') !== '',
    options: withOption(options, asked, answer),
  };
}

function postedColumns(request: Request): ColumnChoice[] {
  const form = request.body as Form;
  const columns: ColumnChoice[] = [];
  for (let at = 0; form?.[`header-${at}`] !== undefined; at++) {
    const field = (name: string): string => formField(request, `${name}-${at}`);
    const [header, name, type] = [field('header'), field('name'), field('type')];
    if (name === LEFT_OUT || type === LEFT_OUT) columns.push({ header, name: null });
    else if (Object.hasOwn(SCALAR_TYPES, type))
      columns.push({ header, name: name || header, type: type as ScalarType });
    else if (name !== '' && (name !== header || field('kept') !== '')) columns.push({ header, name });
  }
  return columns;
}
