import { isAbsolute } from 'node:path';
import { ADMINISTRATORS_ONLY } from '../permissions/sections.js';
import { AUDIT_SUMMARY } from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { linesKind, TEXT, textKind, wholeNumberKind } from '../property-tab/kinds/simple.js';
import { ALLOWED_HOST } from './allowed-hosts.js';
import { COMMON_LOCALES, LOCALE } from './locale.js';
import { TIME_ZONE, TIME_ZONES } from './time-zone.js';

const TRIMMED = TEXT.transform((text) => text.trim());

const SYSTEM_URL = TRIMMED.refine(
  (text) => /^https?:\/\/[^\s?#@]+$/i.test(text) && URL.canParse(text),
  'must be a web address, such as https://millrace.example.com.',
).transform((text) => text.replace(/\/+$/, ''));

const folderKind = textKind('a full path', TRIMMED.refine(isAbsolute, 'must be a full path, such as /data/uploads.'));

export const SYSTEM: Declaration = {
  name: 'system',
  label: 'System Configuration',
  icon: 'settings',
  sections: [
    {
      title: 'Basic Settings',
      fields: [
        {
          property: 'systemUrl',
          label: 'System URL',
          help: 'The address at which people reach the portal. Links to files begin with it.',
          kind: textKind('a web address', SYSTEM_URL),
          default: null,
        },
        {
          property: 'timeZone',
          label: 'Time Zone',
          help: 'Times are typed and shown in it, and a Daily or Monthly period runs from its midnight.',
          kind: textKind('`UTC`, or a name such as `Europe/London`', TIME_ZONE, { suggestions: TIME_ZONES }),
          default: 'UTC',
        },
        {
          property: 'locale',
          label: 'Locale',
          help: 'How numbers and dates are shown and typed, and how views sort text.',
          kind: textKind('a language tag, such as `en-GB` or `de`', LOCALE, { suggestions: COMMON_LOCALES }),
          default: 'en',
        },
      ],
    },
    {
      title: 'Files',
      fields: [
        {
          property: 'uploadLocation',
          label: 'File Table Upload Location',
          help: "The folder that holds file tables' files. Left blank, they are in the data folder or the S3 bucket.",
          kind: folderKind,
          default: null,
        },
        {
          property: 'importLocation',
          label: 'Import Location',
          help: 'File collectors read only below this folder. Left blank, it is "import" in the data folder.',
          kind: folderKind,
          default: null,
        },
        {
          property: 'exportLocation',
          label: 'Export Location',
          help: 'File exporters write only below this folder. Left blank, it is "export" in the data folder.',
          kind: folderKind,
          default: null,
        },
        {
          property: 'maxUploadMegabytes',
          label: 'Maximum Upload Size',
          help: 'In MB, of which 1,024 make a GB. A larger file is refused.',
          kind: wholeNumberKind(1, 1_048_576),
          default: 2048,
        },
        {
          property: 'tableDownloadLimit',
          label: 'Table Download Limit',
          help: 'The most records in a download from the portal. A larger one is refused, never cut short.',
          kind: wholeNumberKind(1, 1_000_000_000),
          default: 1_000_000,
        },
      ],
    },
    {
      title: 'Analysis and Housekeeping',
      fields: [
        {
          property: 'maxCandidateSetSize',
          label: 'Maximum Candidate Set Size',
          help: 'The most records in a set that must be held as a list.',
          kind: wholeNumberKind(1, 100_000_000),
          default: 1_000_000,
        },
        {
          property: 'deleteTempAfterDays',
          label: 'Delete Temp Tables after Days',
          help: 'For how long a rollback can be undone, before its data is purged.',
          kind: wholeNumberKind(0, 36_500),
          default: 14,
        },
        {
          property: 'keepLogsDays',
          label: 'Keep Logs for Days',
          help: "For how long the console's logs are kept. Audit entries are never deleted.",
          kind: wholeNumberKind(0, 36_500),
          default: 90,
        },
      ],
    },
    { title: 'Mail Accounts', partial: 'mail/accounts' },
    {
      title: 'HTTP Datasources',
      fields: [
        {
          property: 'allowedHosts',
          label: 'Allowed Hosts',
          help: 'The only hosts that HTTP datasources may reach, such as api.example.com, *.example.com or 10.0.0.5:8080.',
          kind: linesKind('a list of hosts', ALLOWED_HOST),
          default: [],
        },
      ],
    },
    ADMINISTRATORS_ONLY,
    AUDIT_SUMMARY,
  ],
};
