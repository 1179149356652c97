import type { Ask } from '../../engine/collecting/ask.js';
import type { Definitions } from '../../model/definitions.js';
import type { Database } from '../../platform/database/database.js';
import type { Settings } from '../../platform/settings.js';
import { contentsOf, shownName } from '../file/contents.js';
import { fileReadingOf } from '../file/file-collection.js';
import type { FileCollectorDefinition } from '../file/file-collector.type.js';
import { FileSource } from '../file/file-source.js';
import { Ledger, versionOf } from '../file/ledger.js';
import { Scratch } from '../scratch.js';
import { seenIn, type Seen } from './seen.js';

const FILES_SHOWN = 10;

/** The new files come first, and the first of all is looked into. */
export async function seeFiles(
  db: Database,
  settings: Settings,
  model: Definitions,
  collector: FileCollectorDefinition,
  pieces: Ask['pieces'],
): Promise<Seen> {
  const source = new FileSource(db, settings, model, collector, pieces);
  const listed = await source.list();
  const entries = await new Ledger(collector.id, collector).allAt(
    db,
    listed.map(({ path }) => path),
  );
  const known = new Set(
    entries.filter(({ state }) => !['failed', 'again', 'readAgain'].includes(state)).map(versionOf),
  );
  const ordered = listed
    .map((file) => ({ ...file, isNew: !known.has(versionOf(file)) }))
    .sort((a, b) => +b.isNew - +a.isNew);
  const [file] = ordered;
  const bare = {
    columns: [],
    rows: [],
    notes: source.warnings,
    files: { first: ordered.slice(0, FILES_SHOWN), count: ordered.length },
  };
  const place = source.isManaged ? `with the tag ${collector.tag}` : `in ${source.folder.root}/${source.directory}`;
  if (!file)
    return { ...bare, origin: `There is no file ${collector.filePattern ? 'that fits the pattern ' : ''}${place}.` };
  if (collector.fileType === 'fileDetailsOnly')
    return { ...bare, origin: `Each file ${place} gives one record of its details.` };
  const scratch = new Scratch(settings);
  try {
    const [content] = await contentsOf(collector, file, scratch);
    if (!content) return { ...bare, origin: `${file.path} holds no file.` };
    const fileName = shownName(content);
    const seen = await content.withLocalPath((path) =>
      seenIn(collector, { ...fileReadingOf(collector, model, settings), path, fileName }),
    );
    return { ...bare, ...seen, notes: [...bare.notes, ...seen.notes], origin: `The first records of ${fileName}.` };
  } finally {
    await scratch.remove();
  }
}
