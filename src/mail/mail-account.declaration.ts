import { TAG } from '../managed-files/managed-file.js';
import { MAIL_PERMISSIONS } from '../permissions/sections.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  flag,
  IN_APPLICATION,
  nameField,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration, Document, Field, Remark } from '../property-tab/declaration.js';
import { fileTableKind } from '../property-tab/kinds/references.js';
import { secretField } from '../property-tab/kinds/secret.js';
import { certificateKind, hostKind, LINE } from '../property-tab/kinds/server.js';
import { choiceKind, linesKind, nameKind, TEXT, textKind, wholeNumberKind } from '../property-tab/kinds/simple.js';
import { isAddress } from './addresses.js';

const securityKind = choiceKind({
  tls: { label: 'TLS' },
  starttls: { label: 'STARTTLS' },
  none: { label: 'None (not encrypted)' },
});

const portKind = wholeNumberKind(1, 65_535);

const SENDER = LINE.transform((text) => text.toLowerCase()).refine(
  (text) => isAddress(text.replace(/^@/, 'any@')),
  'must list addresses or domains, such as ann@example.com or @example.com.',
);

function only(description: string, test: (own: Document) => boolean, fields: readonly Field[]): Field[] {
  return fields.map((field) => ({ shownWhen: { description, test }, ...field }));
}

const toFileTable = (own: Document): boolean => Boolean(own.imapHost) && own.attachmentsGoTo === 'fileTable';

const SENDING: Field[] = [
  {
    property: 'smtpHost',
    label: 'SMTP Host',
    help: 'The server that takes outgoing mail. Left blank, the account does not send.',
    kind: hostKind,
    default: null,
    redraws: true,
  },
  ...only('an account with an SMTP Host', (own) => Boolean(own.smtpHost), [
    {
      property: 'smtpSecurity',
      label: 'SMTP Security',
      help: "With TLS or STARTTLS, nothing is sent until the server's certificate has been verified.",
      kind: securityKind,
      default: 'starttls',
    },
    {
      property: 'smtpPort',
      label: 'SMTP Port',
      help: 'Left blank, 465 for TLS, 587 for STARTTLS and 25 for None.',
      kind: portKind,
      default: null,
    },
    {
      property: 'fromAddress',
      label: 'From Address',
      help: 'The address that its mail comes from.',
      kind: textKind('an email address', LINE.refine(isAddress, 'must be an email address.')),
      default: null,
    },
    {
      property: 'fromName',
      label: 'From Name',
      help: 'Shown beside the address.',
      kind: nameKind(),
      default: 'Millrace',
    },
    flag('isDefault', 'Default Sender', 'Where several accounts send, this one is used unless another is chosen.', {
      uncopied: true,
    }),
  ]),
];

const COLLECTING: Field[] = [
  {
    property: 'imapHost',
    label: 'IMAP Host',
    help: 'The server whose unread messages bring files. Left blank, nothing is collected.',
    kind: hostKind,
    default: null,
    redraws: true,
  },
  ...only('an account with an IMAP Host', (own) => Boolean(own.imapHost), [
    {
      property: 'imapSecurity',
      label: 'IMAP Security',
      help: "With TLS or STARTTLS, the password is not sent until the server's certificate has been verified.",
      kind: securityKind,
      default: 'tls',
    },
    {
      property: 'imapPort',
      label: 'IMAP Port',
      help: 'Left blank, 993 for TLS and otherwise 143.',
      kind: portKind,
      default: null,
    },
    {
      property: 'folder',
      label: 'Folder',
      help: 'Its unread messages are collected, and then marked as read.',
      kind: textKind("a folder's name", LINE),
      default: 'INBOX',
    },
    {
      property: 'pollMinutes',
      label: 'Minutes between Polls',
      help: 'How often a worker looks for new mail.',
      kind: wholeNumberKind(1, 1440),
      default: 5,
    },
    {
      property: 'attachmentsGoTo',
      label: 'Attachments Go To',
      help: 'File collectors read managed files. A file table keeps each attachment as a record.',
      kind: choiceKind({ managedFiles: { label: 'Managed files' }, fileTable: { label: 'A file table' } }),
      default: 'managedFiles',
      redraws: true,
    },
    {
      property: 'tag',
      label: 'Tag',
      help: 'File collectors with this Tag read the attachments.',
      kind: textKind('a tag', TEXT.pipe(TAG)),
      default: null,
      shownWhen: {
        description: 'an account whose attachments go to managed files',
        test: (own) => Boolean(own.imapHost) && !toFileTable(own),
      },
    },
    {
      property: 'fileTableId',
      label: 'File Table',
      help: "A message's files share a Folder Id, and have its subject as their Label.",
      kind: fileTableKind,
      default: null,
      shownWhen: { description: 'an account whose attachments go to a file table', test: toFileTable },
    },
    {
      property: 'acceptedSenders',
      label: 'Accepted Senders',
      help: 'Addresses, or domains such as @example.com. Left blank, anyone who can mail the account can send it data.',
      kind: linesKind('a list of addresses and domains', SENDER),
      default: [],
    },
    {
      property: 'maxMessageMegabytes',
      label: 'Maximum Message Size',
      help: 'In MB. A larger message is reported, and stays unread.',
      kind: wholeNumberKind(1, 2048),
      default: 200,
    },
  ]),
];

const SERVERS = ['smtpHost', 'smtpSecurity', 'smtpPort', 'imapHost', 'imapSecurity', 'imapPort', 'trustedCertificate'];

export const MAIL_ACCOUNT: Declaration = {
  name: 'mail-account',
  label: 'Mail Account',
  icon: 'mail',
  toolbar: 'mail/toolbar',
  sections: [
    IN_APPLICATION,
    {
      title: 'Basic Settings',
      fields: [
        nameField('Task plans and exporters choose it by this name.'),
        flag('enabled', 'Enabled', 'A disabled account neither sends nor collects.', { default: true }),
        {
          property: 'userName',
          label: 'User Name',
          help: 'For both servers. Leave it blank for an SMTP server that needs no sign-in.',
          kind: textKind('text', LINE),
          default: null,
        },
        secretField({ property: 'password', label: 'Password', help: 'It is stored encrypted, and never shown.' }, [
          'userName',
          ...SERVERS,
        ]),
        DESCRIPTION,
      ],
    },
    { title: 'Sending', fields: SENDING },
    { title: 'Collecting', fields: COLLECTING, footer: 'mail/last-poll' },
    {
      title: 'Advanced',
      folded: true,
      fields: [
        {
          property: 'trustedCertificate',
          label: 'Trusted Certificate',
          help: "For a server with a private certificate: that certificate, or its authority's, as PEM. No other is then trusted.",
          kind: certificateKind,
          default: null,
        },
      ],
    },
    ERRORS,
    USED_BY,
    MAIL_PERMISSIONS,
    AUDIT_SUMMARY,
  ],
  check(own): Remark[] {
    const needed = (key: string, message: string, when: unknown): Remark[] =>
      when && !own[key] ? [{ key, message }] : [];
    return [
      ...needed('fromAddress', 'From Address is needed to send.', own.smtpHost),
      ...needed('userName', 'User Name is needed to collect.', own.imapHost),
      ...needed('tag', 'Tag is needed.', own.imapHost && !toFileTable(own)),
      ...needed('fileTable', 'File Table is needed.', toFileTable(own)),
    ];
  },
};
