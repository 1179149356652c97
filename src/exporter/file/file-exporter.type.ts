import { needed, type Remark } from '../../datasource/fields.js';
import type { Plain } from '../../model/definitions.js';
import type { ObjectType } from '../../model/object-type.js';
import { staysInside } from '../../platform/files/file-store.js';
import type { Declaration, Field } from '../../property-tab/declaration.js';
import { fileTableKind, rootKind } from '../../property-tab/kinds/references.js';
import { choiceKind } from '../../property-tab/kinds/simple.js';
import { mapTemplate } from '../../expression/index.js';
import { isComputed, pullPipes } from '../../engine/model.js';
import { exporterType, type ExporterDefinition } from '../exporter.type.js';
import { exporterSections, template } from '../fields.js';
import { FileExporterEntity } from './file-exporter.entity.js';
import { FILE_FORMATS } from './formats.js';

export type FileExporter = ExporterDefinition & Plain<FileExporterEntity>;

const DESTINATIONS = {
  directory: { label: 'Directory' },
  email: { label: 'Email only' },
  fileTable: { label: 'File table' },
};

function going(to: keyof typeof DESTINATIONS): Field['shownWhen'] {
  return {
    description: `exporters whose Destination is ${DESTINATIONS[to].label}`,
    test: ({ destination = 'directory' }) => destination === to,
  };
}

const FILE_EXPORTER: Declaration = {
  name: 'file-exporter',
  label: 'File Exporter',
  icon: 'file-output',
  toolbar: 'exporter/toolbar',
  sections: exporterSections([
    {
      title: 'File',
      fields: [
        {
          property: 'format',
          label: 'Format',
          help: 'CSV, Excel and JSON are as a download gives them. HTML is a page with one table.',
          kind: choiceKind(FILE_FORMATS),
          default: 'csv',
        },
        {
          property: 'destination',
          label: 'Destination',
          help: 'Where the file is kept. Any can also be mailed.',
          kind: choiceKind(DESTINATIONS),
          default: 'directory',
          redraws: true,
        },
        template(
          'directory',
          'Directory',
          "Under the system's Export Location, such as reports/${today()}. It is made if need be.",
          {
            shownWhen: going('directory'),
          },
        ),
        {
          property: 'fileTableId',
          label: 'File Table',
          help: 'Each file becomes one of its records.',
          kind: fileTableKind,
          default: null,
          shownWhen: going('fileTable'),
        },
        template(
          'fileName',
          'File Name',
          "Such as ${in.Region}.csv, which gives a file for each region. Left blank, the exporter's name and the export's number.",
        ),
      ],
    },
    {
      title: 'Email',
      folded: true,
      fields: [
        template(
          'recipients',
          'Recipients',
          'Addresses with commas between. ${in.Email} mails each person only their own records.',
        ),
        template('subject', 'Subject', "Left blank, the file's name."),
        template('message', 'Message', 'Left blank, it says how many records the file has.'),
        {
          property: 'mailAccountId',
          label: 'Mail Account',
          help: 'The account that sends it.',
          kind: rootKind('mail-account', 'The default one'),
          default: null,
        },
      ],
    },
  ]),
};

function problemsOf(exporter: FileExporter): Remark[] {
  const { destination, directory, fileName, fileTableId, recipients, attributes } = exporter;
  const written = (text: string | null): string => mapTemplate(text ?? '', () => '').trim();
  const hasColumns = attributes.length > 0 ? attributes.some(({ local }) => !local) : pullPipes(exporter).length > 0;
  const cases: [holds: boolean, property: string, message: string][] = [
    [!staysInside(written(directory)), 'directory', 'Directory cannot lead outside the Export Location.'],
    [/[/\\]/.test(written(fileName)), 'fileName', 'File Name cannot hold a slash. Put its folder in Directory.'],
    [isComputed(exporter) && !hasColumns, 'attributes', 'The file would have no columns. Add an attribute.'],
  ];
  const mails = destination === 'email' || (exporter.subject ?? exporter.message ?? exporter.mailAccountId) !== null;
  return [
    ...(destination === 'fileTable' ? needed(fileTableId, 'fileTableId', 'File Table') : []),
    ...(mails && recipients === null ? [{ property: 'recipients', message: 'An email needs Recipients.' }] : []),
    ...cases.flatMap(([holds, property, message]) => (holds ? { property, message } : [])),
  ];
}

export const FILE_EXPORTER_TYPE: ObjectType<FileExporter> = {
  ...exporterType<FileExporter>('file', (_model, exporter) => problemsOf(exporter)),
  declaration: FILE_EXPORTER,
  extension: FileExporterEntity,
  summary: (_model, { format }) => FILE_FORMATS[format].label,
};
