import type { ScalarType } from '../../platform/value-type.js';
import type { Column } from '../model.js';
import type { FileCollector } from './collector.js';

/** Far past the ids that objects are given. Pipes store them. */
const FIRST_ID = 999_998_000;

const OF_ANY_FILE = {
  _fileName: 'string',
  _path: 'string',
  _rootDirectory: 'string',
  _subDirectory: 'string',
  _lineNumber: 'integer',
  _size: 'integer',
  _modifiedDate: 'datetime',
} as const satisfies Record<string, ScalarType>;

const OF_MANAGED_FILES = {
  _importedDate: 'datetime',
  _source: 'string',
  _fromAddr: 'string',
  _toAddress: 'string',
  _subject: 'string',
  _sentDate: 'datetime',
  _filePathList: 'string',
} as const satisfies Record<string, ScalarType>;

export type FileVariable = keyof typeof OF_ANY_FILE | keyof typeof OF_MANAGED_FILES;

export const FILE_VARIABLES: readonly (Column & { name: FileVariable })[] = Object.entries({
  ...OF_ANY_FILE,
  ...OF_MANAGED_FILES,
}).map(([name, type], at) => ({ id: FIRST_ID + at, name: name as FileVariable, type }));

/** What a pipe from the collector gives beside its attributes. */
export function fileVariables({ sourceType, fileType }: FileCollector): typeof FILE_VARIABLES {
  return FILE_VARIABLES.filter(({ name }) =>
    name === '_lineNumber' ? fileType !== 'fileDetailsOnly' : name in OF_ANY_FILE || sourceType === 'managedFile',
  );
}
