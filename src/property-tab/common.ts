import type { Field, Section, Subsection } from './declaration.js';
import { checkboxKind, expressionKind, multilineKind } from './kinds/simple.js';

export const DESCRIPTION: Field = {
  property: 'description',
  label: 'Description',
  help: 'A note for whoever reads the model next.',
  kind: multilineKind,
  default: null,
};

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

export const PARENT_DETAILS: Section = { title: 'Parent Details', partial: 'property-tab/sections/parent' };

export const ERRORS: Section = { title: 'Errors', partial: 'property-tab/sections/errors' };

export const AUDIT_SUMMARY: Section = { title: 'Audit Summary', partial: 'property-tab/sections/audit', folded: true };
