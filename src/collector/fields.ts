import { MAX_FOOTER_ROWS, MAX_HEADER_LINE } from '../formats/limits.js';
import { datePattern } from '../formats/values/date-pattern.js';
import { TimeZone } from '../formats/values/time-zone.js';
import { DATA_PERMISSIONS } from '../permissions/sections.js';
import { UserError } from '../platform/user-error.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  flag,
  IN_APPLICATION,
  nameField,
  USED_BY,
} from '../property-tab/common.js';
import type { Field, FieldKind, Section } from '../property-tab/declaration.js';
import { choiceKind, TEXT, textKind, wholeNumberKind } from '../property-tab/kinds/simple.js';
import { OPTION_LABELS, type CollectorOption } from './options.js';

type Options = Partial<Omit<Field, 'property' | 'label' | 'help' | 'kind'>>;

/** A field that may be left blank. */
export function optional(property: string, label: string, help: string, kind: FieldKind, options?: Options): Field {
  return { property, label, help, kind, default: null, ...options };
}

export const lineKind = textKind(
  'text',
  TEXT.transform((text) => text.trim()),
);

function acceptedKind(takes: string, read: (text: string) => unknown): FieldKind<string, string> {
  const accepts = (text: string): boolean => {
    try {
      return Boolean(read(text));
    } catch (error) {
      if (error instanceof UserError) return false;
      throw error;
    }
  };
  return textKind(
    takes,
    TEXT.transform((text) => text.trim()).refine(accepts, `must be ${takes.replaceAll('`', '')}.`),
  );
}

const OPTIONS: Record<CollectorOption, readonly [help: string, kind: FieldKind]> = {
  sheet: ["The workbook's sheet to read.", lineKind],
  recordPath: [
    'Where the records are: data.items in JSON, or feed/entry in XML. For JSON that is one record, a dot.',
    lineKind,
  ],
  widths: [
    "The columns' widths, such as 10,8,25.",
    acceptedKind('widths such as `10,8,25`', (text) => /^[1-9]\d{0,5}([\s,]+[1-9]\d{0,5})*$/.test(text)),
  ],
  encoding: ['Such as UTF-8 or windows-1252.', lineKind],
  headerRow: ["The header's line, or 0 where there is none.", wholeNumberKind(0, MAX_HEADER_LINE)],
  footerRows: ['How many of the last rows are not records.', wholeNumberKind(0, MAX_FOOTER_ROWS)],
  decimal: [
    'Settles numbers such as 1.234.',
    choiceKind({ '.': { label: 'Point' }, ',': { label: 'Comma' } }, 'Work it out'),
  ],
  dateFormat: [
    'Settles dates such as 03/04/2026: dd/MM/yyyy, say.',
    acceptedKind('a pattern such as `dd/MM/yyyy`', datePattern),
  ],
  timeZone: [
    "Of times that have no offset. Left blank, the system's.",
    acceptedKind('a zone such as `Europe/London`', (name) => TimeZone.named(name)),
  ],
};

/** One of the reader's options. Left blank, it is worked out from each file or reply. */
export function readOption(name: CollectorOption, options?: Options): Field {
  return optional(name, OPTION_LABELS[name], ...OPTIONS[name], options);
}

/** A collector's tab, around the sections of its own kind. */
export function collectorSections(...own: Section[]): Section[] {
  return [
    IN_APPLICATION,
    {
      title: 'Basic Settings',
      fields: [
        nameField('Any text. No two tables or collectors share a name, whatever the letter case.'),
        flag('enabled', 'Enabled', 'While it is disabled, the tables that read it gain no recordsets.', {
          default: true,
        }),
        flag('static', 'Static', 'It is read only when it is itself run. Other runs leave its tables as they are.'),
        DESCRIPTION,
      ],
    },
    ...own,
    { title: 'Attributes', partial: 'collector/attributes' },
    ERRORS,
    USED_BY,
    DATA_PERMISSIONS,
    AUDIT_SUMMARY,
  ];
}
