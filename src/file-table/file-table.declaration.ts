import { ANALYSIS_MODELS, ERDS, RELATIONS } from '../diagram/table-sections.js';
import { TABLE_PERMISSIONS } from '../permissions/sections.js';
import { staysInside } from '../platform/files/file-store.js';
import {
  AUDIT_SUMMARY,
  childList,
  DESCRIPTION,
  ERRORS,
  flag,
  IN_APPLICATION,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { nameKind, TEXT, textKind } from '../property-tab/kinds/simple.js';
import { DATABASE_VIEW } from '../table/advanced.section.js';
import {
  checkRetention,
  DELETES,
  RETENTION,
  RETENTION_IMPLICATIONS,
  retentionRisks,
} from '../table/retention.section.js';
import { DEFAULT_VIEW } from '../view/default-view.js';

/** The longest name that common file systems give one folder. */
const MOST_LOCATION_BYTES = 255;

const LOCATION = TEXT.transform((text) => text.trim())
  .refine(staysInside, 'cannot lead outside the upload location. Give a folder inside it, such as /contracts.')
  .refine((text) => Buffer.byteLength(text) <= MOST_LOCATION_BYTES, `is longer than ${MOST_LOCATION_BYTES} bytes.`);

/** An upload has no parent, so age alone never deletes it. Superseded data is always tracked. */
const RETENTION_FIELDS = RETENTION.fields
  ?.filter(({ property }) => !['keepDays', 'keepRecordsets'].includes(property))
  .map((field) => (field.shownWhen ? { ...field, shownWhen: DELETES } : field));

export const FILE_TABLE: Declaration = {
  name: 'file-table',
  label: 'File Table',
  icon: 'paperclip',
  toolbar: 'table/toolbar',
  sections: [
    IN_APPLICATION,
    {
      title: 'Basic Settings',
      fields: [
        {
          property: 'name',
          label: 'Name',
          help: 'Any text. No two tables or file tables share a name, whatever the letter case.',
          kind: nameKind(),
        },
        flag('enabled', 'Enabled', 'A disabled file table refuses uploads.', { default: true }),
        {
          property: 'fileLocation',
          label: 'File Location',
          help: "A folder inside the system's File Table Upload Location, for new files. Earlier files stay where they are.",
          kind: textKind('a folder, such as `/contracts`', LOCATION),
          default: null,
        },
        flag(
          'readOnly',
          'Read Only',
          "The records' attributes cannot be amended. Files can still be added and deleted.",
        ),
        DESCRIPTION,
      ],
    },
    { title: 'Attributes', partial: 'file-table/attributes', folded: true },
    childList('Views', 'view'),
    childList('Sort Orders', 'sort-order'),
    ERRORS,
    ERDS,
    RELATIONS,
    childList('Filters', 'filter'),
    childList('Actions', 'action'),
    { ...RETENTION, fields: RETENTION_FIELDS },
    ANALYSIS_MODELS,
    { title: 'Advanced', fields: [{ ...DATABASE_VIEW, shownWhen: undefined }, DEFAULT_VIEW], folded: true },
    USED_BY,
    TABLE_PERMISSIONS,
    AUDIT_SUMMARY,
  ],
  implications: RETENTION_IMPLICATIONS.filter(({ key }) => key === 'retainAll'),
  check: checkRetention,
  risks: retentionRisks,
};
