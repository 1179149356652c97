import type { Field, Section } from './declaration.js';
import { multilineKind } from './kinds/simple.js';

export const DESCRIPTION: Field = {
  property: 'description',
  label: 'Description',
  help: 'A note for whoever reads the model next.',
  kind: multilineKind,
  default: null,
};

export const PARENT_DETAILS: Section = { title: 'Parent Details', partial: 'property-tab/sections/parent' };

export const ERRORS: Section = { title: 'Errors', partial: 'property-tab/sections/errors' };

export const AUDIT_SUMMARY: Section = { title: 'Audit Summary', partial: 'property-tab/sections/audit', folded: true };
