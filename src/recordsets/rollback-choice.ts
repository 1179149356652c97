import type { Request } from 'express';
import type { TableChoice } from '../engine/rollback/choice.js';
import { UserError } from '../platform/user-error.js';
import { choiceParameter, numberParameter, textParameter } from '../platform/web/parameters.js';

type Query = Request['query'];

/** The forms of a rollback. Each but `all` takes its value from the parameter of its own name. */
const FORMS = {
  last: { label: 'The last', unit: 'recordsets, of any kind', name: 'Number of recordsets', type: 'number' },
  toRun: { label: 'Back to and including run', name: 'Run', type: 'number' },
  after: { label: 'Those with a From Date after', name: 'Date', type: 'date' },
  recordset: { label: 'Only recordset', name: 'Recordset to roll back', type: 'number' },
  revertTo: {
    label: 'Revert to recordset',
    unit: 'and remove all later ones',
    name: 'Recordset to keep',
    type: 'number',
  },
  all: { label: 'All recordsets' },
};

type Form = keyof typeof FORMS;
const NAMES = Object.keys(FORMS) as Form[];

function formIn(query: Query): Form {
  return choiceParameter(query, 'by', NAMES) ?? NAMES.find((name) => name in query) ?? 'last';
}

function valueIn(query: Query, form: Form): string {
  return textParameter(query, form) ?? (form === 'last' ? '1' : '');
}

export function readChoice(query: Query): TableChoice {
  const form = formIn(query);
  if (form === 'all') return { all: true };
  const text = valueIn(query, form);
  if (text === '') throw new UserError(`Fill in the box beside "${FORMS[form].label}".`);
  if (form === 'after') return { after: text };
  return { [form]: numberParameter({ [form]: text }, form) } as unknown as TableChoice;
}

/** The chooser's rows, as the address has filled them in. */
export function choiceRows(query: Query): object[] {
  const chosen = formIn(query);
  return NAMES.map((form) => ({ ...FORMS[form], form, checked: form === chosen, value: valueIn(query, form) }));
}
