import { z } from 'zod';
import { findNamed, nameKey, suggestion } from '../../platform/names.js';
import { UserError } from '../../platform/user-error.js';
import type { FieldKind, Named, References, RowEdit } from '../declaration.js';
import { posted, postedList } from './posted.js';
import { TEXT } from './simple.js';

export interface Option {
  readonly value: string;
  readonly label: string;
  readonly selected: boolean;
}

/** A chosen name that is not on offer stays in the list, so that a redraw never swaps it for another unseen. */
export function optionsOf(items: readonly Named[], chosen: string | undefined): Option[] {
  const names = items.map(({ name }) => name);
  if (chosen && !findNamed(items, chosen)) names.unshift(chosen);
  const options = names.map((name) => ({
    value: name,
    label: name,
    selected: nameKey(name) === nameKey(chosen ?? ''),
  }));
  return chosen ? options : [{ value: '', label: 'Choose…', selected: true }, ...options];
}

export function attributeOptions({ source }: References, chosen: string | undefined): Option[] {
  return optionsOf(source?.attributes ?? [], chosen);
}

export function attributeId({ source }: References, name: string): number {
  // Without a source there is one mistake to report, and it is not this.
  if (!source) return 0;
  if (name === '') throw new UserError('Choose an attribute in each row, or remove the row.');
  const attribute = findNamed(source.attributes, name);
  if (attribute) return attribute.id;
  const names = source.attributes.map((each) => each.name);
  throw new UserError(`${source.name} has no attribute "${name}".${suggestion(name, names)}`);
}

export function attributeName({ source }: References, id: number): string {
  return source?.attributes.find((attribute) => attribute.id === id)?.name ?? '';
}

export function editList<Row>(rows: readonly Row[], { action, path: [position] }: RowEdit, blank: Row): Row[] {
  return action === 'remove' ? rows.filter((_, each) => each !== position) : [...rows, blank];
}

export function unlessEmpty<Row>(rows: Row[]): Row[] | undefined {
  return rows.length > 0 ? rows : undefined;
}

/** `among` gives nothing while those objects have yet to be read. `blank` labels leaving it unset. */
function namedKind(
  noun: string,
  among: (references: References) => readonly Named[] | undefined,
  blank?: string,
): FieldKind<number, string> {
  return {
    widget: 'select',
    takes: `a ${noun}'s name`,
    schema: TEXT,
    resolve: (name, references): number => {
      const items = among(references);
      if (!items) return 0;
      const item = findNamed(items, name);
      if (item) return item.id;
      const names = items.map((each) => each.name);
      throw new UserError(`There is no ${noun} "${name}".${suggestion(name, names)}`);
    },
    write: (id, references) => among(references)?.find((item) => item.id === id)?.name ?? '',
    fromForm: posted,
    view: (chosen, references): object => {
      const options = optionsOf(among(references) ?? [], chosen);
      if (!blank) return { options };
      return { options: [{ value: '', label: blank, selected: !chosen }, ...options.filter(({ value }) => value)] };
    },
    summary: (name) => name,
  };
}

export const tableKind = namedKind('table', ({ tables }) => tables);

export const fileTableKind = namedKind('file table', ({ fileTables }) => fileTables);

export const sequenceKind = namedKind('sequence', ({ sequences }) => sequences);

export const pipeKind = namedKind('pipe', ({ pipes }) => pipes, 'None');

export const attributeListKind: FieldKind<number[], string[]> = {
  widget: 'rows',
  takes: 'a list of attribute names',
  schema: z.array(TEXT, { error: 'must be a list of attribute names, such as [Account, Day].' }),
  resolve: (names, references) => names.map((name) => attributeId(references, name)),
  write: (ids, references) => ids.map((id) => attributeName(references, id)),
  fromForm: (form, key) => unlessEmpty(postedList(form, `${key}.attribute`)),
  view: (names = [], references) => ({
    rows: names.map((name) => ({ attributes: attributeOptions(references, name) })),
  }),
  summary: (names) => names.join(', '),
  editRows: (names = [], edit) => editList(names, edit, ''),
};
