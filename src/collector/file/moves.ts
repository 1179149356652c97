import { posix } from 'node:path';
import type { FileState } from '../../engine/collecting/ledger-state.js';
import type { Database } from '../../platform/database/database.js';
import type { FileSource } from './file-source.js';
import { coverFile, groupedBy, versionOf, type Ledger } from './ledger.js';
import type { SourceFile } from './source-file.js';

const DONE_WITH: readonly FileState[] = ['read', 'duplicate', 'replaced', 'reject'];

/** Those of the files that every one of the tables is done with, in this run or before a crash. */
export async function doneWith(
  db: Database,
  ledger: Ledger,
  files: readonly SourceFile[],
  tableIds: readonly number[],
): Promise<SourceFile[]> {
  const entries = await ledger.allAt(
    db,
    files.map(({ path }) => path),
  );
  const done = groupedBy(
    entries.filter(({ state }) => DONE_WITH.includes(state)),
    (entry) => `${entry.tableId} ${versionOf(entry)}`,
  );
  return files.filter((file) => tableIds.every((id) => coverFile(done.get(`${id} ${versionOf(file)}`))));
}

/** Moves files into a directory, where they keep their sub-directories and overwrite nothing. */
export async function moveFiles(
  db: Database,
  ledger: Ledger,
  source: FileSource,
  files: readonly SourceFile[],
  directory: string,
): Promise<void> {
  const entries = groupedBy(
    await ledger.allAt(
      db,
      files.map(({ path }) => path),
    ),
    versionOf,
  );
  const targets = new Map<SourceFile, string>();
  const taken = new Set<string>();
  for (const file of files) {
    if (await file.hasChanged()) continue;
    const target = await source.folder.freePath(posix.join(directory, source.below(file.path)), taken);
    taken.add(target);
    targets.set(file, target);
  }
  const moves = [...targets].flatMap(([file, target]) =>
    (entries.get(versionOf(file)) ?? []).map(({ id }) => [id, target] as const),
  );
  await ledger.noteMoves(db, moves);
  for (const [file, target] of targets) if (!(await file.hasChanged())) await source.folder.move(file.path, target);
}
