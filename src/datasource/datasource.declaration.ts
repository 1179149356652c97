import { DATASOURCE_PERMISSIONS } from '../permissions/sections.js';
import { AUDIT_SUMMARY, DESCRIPTION, ERRORS, IN_APPLICATION, nameField, USED_BY } from '../property-tab/common.js';
import type { Declaration, Field } from '../property-tab/declaration.js';
import { secretField } from '../property-tab/kinds/secret.js';
import { certificateKind, hostKind, LINE } from '../property-tab/kinds/server.js';
import { choiceKind, textKind, wholeNumberKind } from '../property-tab/kinds/simple.js';
import { TIME_ZONE, TIME_ZONES } from '../system/time-zone.js';

export const DATASOURCE_TYPES = {
  postgresql: { label: 'PostgreSQL', port: 5432 },
  mysql: { label: 'MySQL or MariaDB', port: 3306 },
  http: { label: 'HTTP' },
};

const OF_DATABASES: Field['shownWhen'] = { description: 'databases', test: ({ type }) => type !== 'http' };
const OF_HTTP: Field['shownWhen'] = { description: 'HTTP datasources', test: ({ type }) => type === 'http' };

const BASE_URL = LINE.refine(
  (text) => /^https?:\/\/[^/?#@\\]+(\/[^?#]*)?$/i.test(text) && URL.canParse(text),
  'must be an address such as https://api.example.com/v2, with no user name, password or query in it.',
);

export const DATASOURCE: Declaration = {
  name: 'datasource',
  label: 'Datasource',
  icon: 'plug',
  toolbar: 'datasource/toolbar',
  sections: [
    IN_APPLICATION,
    {
      title: 'Basic Settings',
      fields: [
        nameField('Designers choose it by this name for a collector or an exporter.'),
        {
          property: 'type',
          label: 'Type',
          help: 'What is at the other end.',
          kind: choiceKind(DATASOURCE_TYPES),
          default: 'postgresql',
          redraws: true,
        },
        DESCRIPTION,
      ],
    },
    {
      title: 'Connection',
      fields: [
        {
          property: 'host',
          label: 'Host',
          help: "The server's name or IP address.",
          kind: hostKind,
          default: null,
          shownWhen: OF_DATABASES,
        },
        {
          property: 'port',
          label: 'Port',
          help: 'Left blank, it is 5432 for PostgreSQL and 3306 for MySQL.',
          kind: wholeNumberKind(1, 65_535),
          default: null,
          shownWhen: OF_DATABASES,
        },
        {
          property: 'database',
          label: 'Database',
          help: "The database's name on that server.",
          kind: textKind('text', LINE),
          default: null,
          shownWhen: OF_DATABASES,
        },
        {
          property: 'baseUrl',
          label: 'Base URL',
          help: "Collectors' and exporters' URLs follow it. Its host must be among the system's Allowed Hosts.",
          kind: textKind('an address, such as `https://api.example.com/v2`', BASE_URL),
          default: null,
          shownWhen: OF_HTTP,
        },
        {
          property: 'userName',
          label: 'User Name',
          help: 'Every Designer can do whatever this account may, so give it no more than it needs.',
          kind: textKind('text', LINE),
          default: null,
        },
        secretField(
          {
            property: 'password',
            label: 'Password',
            help: 'It is encrypted and never shown. After a change of server, user or TLS it must be typed again.',
          },
          ['type', 'host', 'port', 'baseUrl', 'userName', 'tls', 'certificate'],
        ),
        {
          property: 'authentication',
          label: 'Authentication',
          help: 'How they are sent. A URL, header or body can also hold them, as %USERNAME% and %PASSWORD%.',
          kind: choiceKind({
            basic: { label: 'Basic' },
            bearer: { label: 'Password as bearer token' },
            none: { label: 'Only where written' },
          }),
          default: 'basic',
          shownWhen: OF_HTTP,
        },
        {
          property: 'tls',
          label: 'TLS',
          help: "Unless the server's certificate is verified, someone on the network could take the password.",
          kind: choiceKind({
            verify: { label: 'Encrypt and verify' },
            encrypt: { label: 'Encrypt only' },
            off: { label: 'Off' },
          }),
          default: 'verify',
          redraws: true,
          shownWhen: OF_DATABASES,
        },
        {
          property: 'timeZone',
          label: 'Time Zone',
          help: 'The zone of the times that the database stores without one.',
          kind: textKind('a time zone, such as `Europe/London`', TIME_ZONE, { suggestions: TIME_ZONES }),
          default: 'UTC',
          shownWhen: OF_DATABASES,
        },
      ],
    },
    {
      title: 'Advanced',
      folded: true,
      fields: [
        {
          property: 'certificate',
          label: 'Trusted Certificate',
          help: "The certificate of the authority that signed the server's, unless that is a well-known one.",
          kind: certificateKind,
          default: null,
          shownWhen: {
            description: 'databases whose certificate is verified',
            test: ({ type, tls = 'verify' }) => type !== 'http' && tls === 'verify',
          },
        },
        {
          property: 'timeoutSeconds',
          label: 'Time-out',
          key: 'timeout',
          help: 'How many seconds the server may stay silent before its statement is cancelled.',
          kind: wholeNumberKind(1, 86_400),
          default: 1800,
          shownWhen: OF_DATABASES,
        },
      ],
    },
    ERRORS,
    USED_BY,
    DATASOURCE_PERMISSIONS,
    AUDIT_SUMMARY,
  ],
};
