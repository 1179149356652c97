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

type Among = (references: References) => readonly Named[] | undefined;

/** `among` gives nothing where another field is at fault. */
export function idOfNamed(noun: string, among: readonly Named[] | undefined, name: string): number {
  if (!among) return 0;
  const item = findNamed(among, name);
  if (item) return item.id;
  if (name === '') throw new UserError(`Choose ${withArticle(noun)} in each row, or remove the row.`);
  const names = among.map((each) => each.name);
  throw new UserError(`There is no ${noun} "${name}".${suggestion(name, names)}`);
}

export function nameOfId(among: readonly Named[] | undefined, id: number): string {
  return among?.find((item) => item.id === id)?.name ?? '';
}

function withArticle(noun: string): string {
  return `${/^[aeiou]/i.test(noun) ? 'an' : 'a'} ${noun}`;
}

/** One object, written as its name. `blank` labels leaving it unset. */
export function namedKind(noun: string, among: Among, blank?: string): FieldKind<number, string> {
  return {
    widget: 'select',
    takes: `${withArticle(noun)}'s name`,
    schema: TEXT,
    resolve: (name, references) => idOfNamed(noun, among(references), name),
    write: (id, references) => nameOfId(among(references), id),
    fromForm: posted,
    view: (chosen, references): object => {
      const options = optionsOf(among(references) ?? [], chosen);
      if (!blank) return { options };
      return { options: [{ value: '', label: blank, selected: !chosen }, ...options.filter(({ value }) => value)] };
    },
    summary: (name) => name,
    ids: (id) => [id],
  };
}

/** Several objects, in order, written as their names. */
export function namedListKind(noun: string, among: Among): FieldKind<number[], string[]> {
  return {
    widget: 'rows',
    takes: `a list of ${noun} names`,
    schema: z.array(TEXT, { error: `must be a list of ${noun} names.` }),
    resolve: (names, references) => names.map((name) => idOfNamed(noun, among(references), name)),
    write: (ids, references) => ids.map((id) => nameOfId(among(references), id)),
    fromForm: (form, key) => unlessEmpty(postedList(form, `${key}.attribute`)),
    view: (names = [], references) => ({
      noun,
      rows: names.map((name) => ({ attributes: optionsOf(among(references) ?? [], name) })),
    }),
    summary: (names) => names.join(', '),
    editRows: (names = [], edit) => editList(names, edit, ''),
    ids: (ids) => ids,
  };
}

/** A root object of the type with this name. */
export function rootKind(type: string, blank?: string): FieldKind<number, string> {
  return namedKind(type.replaceAll('-', ' '), (references) => references.roots(type), blank);
}

export const tableKind = namedKind('table', ({ tables }) => tables);

export const fileTableKind = rootKind('file-table');

export const sequenceKind = rootKind('sequence');

export const pipeKind = namedKind('pipe', ({ source }) => source?.list('pipes'), 'None');

/** For the kinds whose rows each name an attribute. */
export function attributeIds(rows: readonly { readonly attributeId: number }[]): number[] {
  return rows.map((row) => row.attributeId);
}

export const attributeListKind: FieldKind<number[], string[]> = {
  ...namedListKind('attribute', ({ source }) => source?.attributes),
  schema: z.array(TEXT, { error: 'must be a list of attribute names, such as [Account, Day].' }),
  resolve: (names, references) => names.map((name) => attributeId(references, name)),
};
