import { needed } from '../../datasource/fields.js';
import { mapTemplate } from '../../expression/index.js';
import { TAG } from '../../managed-files/managed-file.js';
import type { Plain, TableDefinition } from '../../model/definitions.js';
import type { ObjectType } from '../../model/object-type.js';
import { followTag } from '../../permissions/managed.js';
import { staysInside } from '../../platform/files/file-store.js';
import { flag } from '../../property-tab/common.js';
import type { Declaration, Field, Remark } from '../../property-tab/declaration.js';
import { choiceKind, TEXT, textKind, wholeNumberKind } from '../../property-tab/kinds/simple.js';
import { templateKind } from '../../property-tab/kinds/template.js';
import { collectorType, nameClashes } from '../collector.type.js';
import { collectorSections, lineKind, optional, readOption } from '../fields.js';
import { FileCollectorEntity, type FileType } from './file-collector.entity.js';

export type FileCollectorDefinition = TableDefinition & Plain<FileCollectorEntity> & { readonly collects: 'file' };

const MOST_FILES = 1_000_000;

const FILE_TYPES: Record<FileType, { label: string }> = {
  automatic: { label: 'Automatic' },
  delimited: { label: 'CSV or other delimited text' },
  fixedWidth: { label: 'Fixed-width text' },
  excel: { label: 'Excel' },
  json: { label: 'JSON or JSON Lines' },
  xml: { label: 'XML' },
  fileDetailsOnly: { label: 'File Details Only' },
};

const IN_DIRECTORY: Pick<Field, 'shownWhen'> = {
  shownWhen: { description: 'a Specified Directory', test: ({ sourceType }) => sourceType !== 'managedFile' },
};

function ofType(...types: FileType[]): Pick<Field, 'shownWhen'> {
  const description = `the File Types ${['automatic', ...types].join(', ')}`;
  const test = ({ fileType = 'automatic' }): boolean => ['automatic', ...types].includes(fileType);
  return { shownWhen: { description, test } };
}

const READER_OPTIONS = { title: 'Reader Options', folded: true } as const;
const WITH_RECORDS = ofType('delimited', 'fixedWidth', 'excel', 'json', 'xml');
const WITH_ROWS = ofType('delimited', 'fixedWidth', 'excel');

function check(own: Readonly<Record<string, unknown>>): Remark[] {
  const outside = ['directory', 'archiveDirectory', 'errorDirectory']
    .filter((key) => typeof own[key] === 'string' && !staysInside(mapTemplate(own[key], () => '')))
    .map((key) => ({
      key,
      message: 'It cannot lead outside the Import Location. Give a folder inside it, such as bank/in.',
    }));
  const isCrossed = Number(own.minimumFiles ?? 1) > Number(own.maximumFiles ?? Infinity);
  return [
    ...outside,
    ...(isCrossed ? [{ key: 'maximumFiles', message: 'Maximum Files must be at least Minimum Files.' }] : []),
  ];
}

const FILE_COLLECTOR: Declaration = {
  name: 'file-collector',
  label: 'File Collector',
  icon: 'folder-input',
  toolbar: 'collector/toolbar',
  sections: collectorSections(
    {
      title: 'Source',
      fields: [
        {
          property: 'sourceType',
          label: 'Source Type',
          help: 'Files that are put in a folder on the server, or files that are uploaded or emailed.',
          kind: choiceKind({
            specifiedDirectory: { label: 'Specified Directory' },
            managedFile: { label: 'Managed File' },
          }),
          default: 'specifiedDirectory',
          redraws: true,
        },
        optional(
          'directory',
          'Directory',
          "A folder under the system's Import Location, such as bank/in.",
          templateKind,
          IN_DIRECTORY,
        ),
        flag('subDirectories', 'Sub-directories', 'The folders inside it are read too.', {
          key: 'subDirectories',
          ...IN_DIRECTORY,
        }),
        optional(
          'tag',
          'Tag',
          'It reads the managed files that have this tag.',
          textKind('a tag, such as `bank`', TEXT.pipe(TAG)),
          {
            shownWhen: { description: 'Managed Files', test: ({ sourceType }) => sourceType === 'managedFile' },
          },
        ),
        optional(
          'filePattern',
          'File Pattern',
          'Such as *.csv; *.zip, or sales-${toString(_fromDate, "yyyyMMdd")}*.csv. Left blank, every file.',
          templateKind,
        ),
        optional(
          'entryPattern',
          'Pattern in Archives',
          'Which files to read inside a zip, gz or tgz. Left blank, all.',
          lineKind,
        ),
      ],
    },
    {
      title: 'Reading',
      fields: [
        {
          property: 'fileType',
          label: 'File Type',
          help: 'Automatic tells it from each file. File Details Only gives one record for each file, and reads no content.',
          kind: choiceKind(FILE_TYPES),
          default: 'automatic',
          redraws: true,
        },
        flag(
          'ignoreOtherColumns',
          'Ignore Other Columns',
          'A column that is no attribute is passed over, instead of failing the run.',
          WITH_RECORDS,
        ),
        ...[
          readOption('sheet', ofType('excel')),
          readOption('recordPath', ofType('json', 'xml')),
          readOption('widths', ofType('fixedWidth')),
          readOption('encoding', ofType('delimited', 'fixedWidth', 'json', 'xml')),
          readOption('headerRow', WITH_ROWS),
          readOption('footerRows', WITH_ROWS),
          readOption('decimal', WITH_RECORDS),
          readOption('dateFormat', WITH_RECORDS),
          readOption('timeZone', WITH_RECORDS),
        ].map((field): Field => ({ ...field, subsection: READER_OPTIONS })),
      ],
    },
    {
      title: 'Handling',
      fields: [
        optional(
          'minimumFiles',
          'Minimum Files',
          'With fewer new files, they wait and no recordset is made. At 0, another collector of the same table may go ahead alone.',
          wholeNumberKind(0, MOST_FILES),
          { default: 1 },
        ),
        optional(
          'maximumFiles',
          'Maximum Files',
          'The most for one recordset, oldest first. The others wait for the next run.',
          wholeNumberKind(1, MOST_FILES),
        ),
        optional(
          'settleSeconds',
          'Settle Seconds',
          'A file is read once it has not changed for this long.',
          wholeNumberKind(0, 3600),
          { default: 5, ...IN_DIRECTORY },
        ),
        optional(
          'archiveDirectory',
          'Archive Directory',
          'Files that have been read are moved here, under the Import Location. Left blank, they stay.',
          templateKind,
          IN_DIRECTORY,
        ),
        optional(
          'errorDirectory',
          'Error Directory',
          'A file that cannot be read is moved here, so that the next run goes on without it.',
          templateKind,
          IN_DIRECTORY,
        ),
      ],
    },
  ),
  check,
};

export const FILE_COLLECTOR_TYPE: ObjectType<FileCollectorDefinition> = {
  ...collectorType<FileCollectorDefinition>('file', (_model, collector) => [
    ...(collector.sourceType === 'managedFile' ? needed(collector.tag, 'tag', 'Tag') : []),
    ...nameClashes(collector),
    ...(collector.fileType === 'fileDetailsOnly' && collector.attributes.length > 0
      ? [{ property: 'fileType', message: 'File Details Only reads no columns, so delete its attributes.' }]
      : []),
  ]),
  declaration: FILE_COLLECTOR,
  extension: FileCollectorEntity,
  saved: (context, { before, after }) => followTag(context, before, after),
};
