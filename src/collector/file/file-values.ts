import { join, posix } from 'node:path';
import type { FileVariable } from '../../engine/collecting/file-variables.js';
import type { Content } from './contents.js';
import type { FileSource } from './file-source.js';

/** What `in._fileName` and its kin are for a file's records. The stage works out `_lineNumber`. */
export function fileValues(source: FileSource, content: Content): Record<FileVariable, string | number | null> {
  const { file, name, entry, size, wasGzipped, modifiedAt } = content;
  const { managed } = file;
  const root = source.isManaged ? (source.collector.tag ?? '') : source.folder.root;
  return {
    _fileName: name,
    _path: join(root, file.path, entry),
    _rootDirectory: join(root, source.directory),
    _subDirectory: source.below(posix.dirname(file.path)),
    _lineNumber: null,
    _size: wasGzipped ? -1 : size,
    _modifiedDate: modifiedAt.toISOString(),
    _importedDate: managed?.addedAt.toISOString() ?? null,
    _source: managed?.source ?? null,
    _fromAddr: managed?.fromAddress ?? null,
    _toAddress: managed?.toAddress ?? null,
    _subject: managed?.subject ?? null,
    _sentDate: managed?.sentAt?.toISOString() ?? null,
    _filePathList: managed?.arrivedWith ?? null,
  };
}
