import { DATA_PERMISSIONS } from '../permissions/sections.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  expression,
  flag,
  IN_APPLICATION,
  nameField,
  USED_BY,
} from '../property-tab/common.js';
import type { Field, Section } from '../property-tab/declaration.js';
import { ruleKind } from '../property-tab/kinds/simple.js';
import { templateKind } from '../property-tab/kinds/template.js';

/** Text in which `${expression}` stands for a value, and which may be left blank. */
export function template(property: string, label: string, help: string, options: Partial<Field> = {}): Field {
  return { property, label, help, kind: templateKind, default: null, ...options };
}

/** An exporter's tab, around the sections of its own kind. */
export function exporterSections(own: readonly Section[], advanced: readonly Section[] = []): Section[] {
  return [
    IN_APPLICATION,
    {
      title: 'Basic Settings',
      fields: [
        nameField('Any text. No two tables or exporters share a name, whatever the letter case.'),
        flag('enabled', 'Enabled', 'A disabled exporter sends nothing.', { default: true }),
        flag('static', 'Static', 'It sends only when it is itself run, and never on a push.'),
        DESCRIPTION,
      ],
    },
    { title: 'Inputs', partial: 'exporter/inputs' },
    ...own,
    { title: 'Attributes', partial: 'exporter/attributes' },
    ERRORS,
    { title: 'Exports', partial: 'exporter/recent' },
    {
      title: 'Multipliers',
      folded: true,
      fields: [
        expression(
          'inputMultiplier',
          'Input Multiplier',
          'A list. The input is read once for each element, as _inputMultiplier. With no input, each element is a record.',
          { kind: ruleKind },
        ),
      ],
    },
    ...advanced,
    USED_BY,
    DATA_PERMISSIONS,
    AUDIT_SUMMARY,
  ];
}
