import type { Field, Section, Subsection } from './declaration.js';
import { rootKind } from './kinds/references.js';
import { checkboxKind, expressionKind, multilineKind, nameKind } from './kinds/simple.js';

export const DESCRIPTION: Field = {
  property: 'description',
  label: 'Description',
  help: 'A note for whoever reads the model next.',
  kind: multilineKind,
  default: null,
};

export function nameField(help: string): Field {
  return { property: 'name', label: 'Name', help, kind: nameKind() };
}

type FieldOptions = Partial<Omit<Field, 'property' | 'label' | 'help'>>;

/** A check box that starts unticked. */
export function flag(property: string, label: string, help: string, options: FieldOptions = {}): Field {
  return { property, label, help, kind: checkboxKind, default: false, ...options };
}

/** An expression that may be left blank. */
export function expression(property: string, label: string, help: string, options: FieldOptions = {}): Field {
  return { property, label, help, kind: expressionKind, default: null, ...options };
}

export function under(subsection: Subsection, fields: readonly Field[]): Field[] {
  return fields.map((field) => ({ ...field, subsection }));
}

/** For a child of a table. */
export const PARENT_DETAILS: Section = { title: 'Parent Details', partial: 'property-tab/sections/parent' };

/** Parent Details, for a root object. */
export const IN_APPLICATION: Section = {
  title: 'Parent Details',
  folded: true,
  fields: [
    {
      property: 'applicationId',
      label: 'Application',
      help: 'The folder of the repository that it stands in.',
      kind: rootKind('application', 'None'),
      default: null,
    },
  ],
};

/** A grid of a table's children of one type. */
export function childList(title: string, type: string): Section {
  return { title, partial: 'property-tab/sections/children', lists: type };
}

/** The objects of one type that use this one. */
export function userList(title: string, type: string): Section {
  return { title, partial: 'property-tab/sections/users', lists: type };
}

export const USED_BY: Section = { title: 'Used By', partial: 'property-tab/sections/users', folded: true };

export const ERRORS: Section = { title: 'Errors', partial: 'property-tab/sections/errors' };

export const AUDIT_SUMMARY: Section = { title: 'Audit Summary', partial: 'property-tab/sections/audit', folded: true };
