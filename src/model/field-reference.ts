import { fieldsOf, keyOf, type Declaration, type Field } from '../property-tab/declaration.js';
import { summaryOf } from '../property-tab/document.js';
import { OBJECT_TYPES } from './registry.js';

const INTRODUCTION = `# Fields

Every field of every property tab, with its key in the [model file](model-file.md). This page is generated from the
declarations: after changing one, run \`npx vitest run test/model/field-reference.test.ts --update\`.`;

/** The text of docs/fields.md. */
export function fieldReference(): string {
  return `${[INTRODUCTION, ...OBJECT_TYPES.map(({ declaration }) => sectionFor(declaration))].join('\n\n')}\n`;
}

function sectionFor(declaration: Declaration): string {
  const rows = [
    ['Field', 'Key', 'Takes', 'Default', 'Meaning'],
    Array<string>(5).fill('---'),
    ...fieldsOf(declaration).map(rowFor),
  ];
  return `## ${declaration.label}\n\n${rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`;
}

function rowFor(field: Field): string[] {
  const only = field.shownWhen ? ` Only for ${field.shownWhen.description}.` : '';
  const help = field.help.replace(/[*_]/g, '\\$&');
  return [
    field.label,
    `\`${field.spread?.join('` or `') ?? [field.within, keyOf(field)].filter(Boolean).join('.')}\``,
    field.kind.takes,
    'default' in field ? summaryOf(field, {}) : '(needed)',
    help + only,
  ];
}
