import { auditAttributesOf } from '../engine/changes/audit-attributes.js';
import { storedAttributes, type Attribute, type Table } from '../engine/model.js';
import { tablesByName } from '../model/definitions.js';
import { findNamed } from '../platform/names.js';
import { isNumber, SCALAR_TYPES } from '../platform/value-type.js';
import type { Question, Settled, Wording } from './scenario.js';

export interface Option {
  readonly value: string;
  readonly label: string;
  readonly note?: string;
  readonly chosen: boolean;
}

/** Which of a table's attributes a question offers. */
export interface Kind {
  readonly noun: string;
  fits(attribute: Attribute): boolean;
}

export const ANY: Kind = { noun: 'attribute', fits: () => true };
export const NUMBERS: Kind = { noun: 'number', fits: ({ type, holds }) => isNumber(type) && !holds };
export const DATES: Kind = { noun: 'date', fits: ({ type }) => SCALAR_TYPES[type].family === 'time' };

/** Without those that Millrace generates. */
export function ownAttributes(table: Table): Attribute[] {
  const generated = auditAttributesOf(table);
  return storedAttributes(table).filter((attribute) => !generated.has(attribute));
}

/** Whole numbers are as often ids as amounts, so they are proposed only where there is nothing else. */
export function amounts(offered: readonly Attribute[]): Attribute[] {
  const numbers = offered.filter((each) => NUMBERS.fits(each) && !each.primaryKey);
  const fractions = numbers.filter(({ type }) => type !== 'integer');
  return fractions.length > 0 ? fractions : numbers.slice(-1);
}

export function attributeOptions(offered: readonly Attribute[], chosen: readonly (Attribute | undefined)[]): Option[] {
  return offered.map((each) => ({
    value: each.name,
    label: each.name,
    note: SCALAR_TYPES[each.type].label,
    chosen: chosen.includes(each),
  }));
}

/** A name that was offered may since have been changed by someone else. */
export function vanished(table: Table, offered: readonly Attribute[], names: readonly string[]): string | undefined {
  const name = names.find((each) => each !== '' && !findNamed(offered, each));
  return name && `${table.name} no longer has "${name}". Choose again.`;
}

export function aTable(wording: Wording): Question<Table> {
  return {
    ...wording,
    widget: 'select',
    about: [],
    settle({ model, given: [name = ''] = [] }): Settled<Table> {
      const tables = tablesByName(model).filter((each) => ownAttributes(each).length > 0);
      const answer = findNamed(tables, name);
      const options = tables.map((each) => ({ value: each.name, label: each.name, chosen: each === answer }));
      return { answer, view: { options, blank: 'Choose a table' }, missing: answer ? undefined : 'Choose a table.' };
    },
  };
}

interface AboutAttributes extends Wording {
  readonly of: string;
  readonly kind?: Kind;
  readonly optional?: boolean;
  /** The table that the answer will stand beside, which `propose` is given. */
  readonly beside?: string;
  readonly propose?: (offered: Attribute[], beside: Attribute[]) => Attribute[];
}

export function someAttributes(spec: AboutAttributes): Question<Attribute[]> {
  const { label, help, of, beside, kind = ANY, optional = false, propose } = spec;
  return {
    label,
    help,
    widget: 'checks',
    about: beside ? [of, beside] : [of],
    settle({ tables, given }): Settled<Attribute[]> {
      const [table, other] = tables as [Table, Table?];
      const offered = ownAttributes(table).filter((each) => kind.fits(each));
      const answer = given
        ? [...new Set(given.flatMap((name) => findNamed(offered, name) ?? []))]
        : (propose?.(offered, other ? ownAttributes(other) : []) ?? []);
      const lack = offered.length === 0 ? `${table.name} has no ${kind.noun}.` : undefined;
      return {
        answer,
        view: { options: attributeOptions(offered, answer), type: 'checkbox', lack },
        missing: answer.length === 0 && !optional ? `Choose the ${kind.noun}.` : undefined,
        mistake:
          vanished(table, offered, given ?? []) ??
          (lack && !optional ? `${lack} Choose another table, or change an attribute's Type on its tab.` : undefined),
      };
    },
  };
}

export function anAttribute(spec: AboutAttributes & { readonly optional: true }): Question<Attribute | undefined>;
export function anAttribute(spec: AboutAttributes): Question<Attribute>;
export function anAttribute(spec: AboutAttributes): Question<Attribute | undefined> {
  const several = someAttributes({ ...spec, propose: (...from) => spec.propose?.(...from).slice(0, 1) ?? [] });
  return {
    ...several,
    widget: 'select',
    settle(asking): Settled<Attribute | undefined> {
      const settled = several.settle(asking);
      const view = { ...settled.view, blank: spec.optional ? 'None' : 'Choose an attribute' };
      return { ...settled, answer: settled.answer?.[0], view };
    },
  };
}

/** The first is proposed. */
export function someOf<Value extends string>(wording: Wording, labels: Record<Value, string>): Question<Value[]> {
  const values = Object.keys(labels) as Value[];
  return {
    ...wording,
    widget: 'checks',
    about: [],
    settle({ given = values.slice(0, 1) }): Settled<Value[]> {
      const answer = values.filter((value) => given.includes(value));
      const options = values.map((value) => ({ value, label: labels[value], chosen: answer.includes(value) }));
      return { answer, view: { options, type: 'checkbox' }, missing: answer.length > 0 ? undefined : 'Choose one.' };
    },
  };
}

export function oneOf<Value extends string>(wording: Wording, labels: Record<Value, string>): Question<Value> {
  const several = someOf(wording, labels);
  return {
    ...several,
    settle(asking): Settled<Value> {
      const settled = several.settle(asking);
      return { ...settled, answer: settled.answer?.[0], view: { ...settled.view, type: 'radio' } };
    },
  };
}
