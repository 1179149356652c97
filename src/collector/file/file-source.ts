import { posix } from 'node:path';
import type { Ask } from '../../engine/collecting/ask.js';
import { idArray } from '../../engine/storage/segment.js';
import { MANAGED_FILE_COLUMNS, type ManagedFile } from '../../managed-files/managed-file.js';
import type { Definitions } from '../../model/definitions.js';
import type { Database } from '../../platform/database/database.js';
import type { FileStore } from '../../platform/files/file-store.js';
import { dataFiles } from '../../platform/files/data-files.js';
import type { Settings } from '../../platform/settings.js';
import { sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import { importLocation } from '../../system/locations.js';
import type { FileCollectorDefinition } from './file-collector.type.js';
import { directoryOf, ImportFolder } from './import-folder.js';
import { matcherOf } from './pattern.js';
import { managedSource, type SourceFile } from './source-file.js';

/** Where a File Collector's files are, once its expressions have been computed. */
export class FileSource {
  readonly folder: ImportFolder;
  readonly directory: string;
  readonly archiveDirectory: string | undefined;
  readonly errorDirectory: string | undefined;
  readonly isManaged: boolean;
  /** What was passed over, and should be told. */
  readonly warnings: string[] = [];
  private readonly matches: (name: string) => boolean;
  private readonly store: FileStore;

  constructor(
    private readonly db: Database,
    settings: Settings,
    { system }: Pick<Definitions, 'system'>,
    readonly collector: FileCollectorDefinition,
    private readonly pieces: Ask['pieces'],
  ) {
    this.isManaged = collector.sourceType === 'managedFile';
    this.folder = new ImportFolder(importLocation(system, settings));
    this.store = dataFiles(settings);
    this.matches = matcherOf(pieces.filePattern);
    this.directory = directoryOf(pieces.directory);
    this.archiveDirectory = pieces.archiveDirectory && directoryOf(pieces.archiveDirectory);
    this.errorDirectory = pieces.errorDirectory && directoryOf(pieces.errorDirectory);
    if ([this.archiveDirectory, this.errorDirectory].includes(this.directory))
      throw new UserError('Its archive and error directories must differ from the one that it reads.');
  }

  /** Oldest first. */
  async list(): Promise<SourceFile[]> {
    const { collector, directory, pieces } = this;
    if (this.isManaged) {
      const tagged = await this.managed(sql`lower(tag) = lower(${collector.tag})`);
      return tagged.filter(({ name }) => this.matches(name)).map((file) => managedSource(this.store, file));
    }
    const files = await this.folder.list({
      directory,
      withSubDirectories: collector.subDirectories,
      skipped: [pieces.archiveDirectory, pieces.errorDirectory].flatMap((each) => (each ? fixedStart(each) : [])),
      matches: this.matches,
      onOutside: (path) =>
        this.warnings.push(`${path} is a link that leads outside the Import Location, and was not read.`),
    });
    // A directory for each day comes with that day's files.
    if (files || (pieces.directory?.length ?? 2) > 1) return files ?? [];
    throw new UserError(`There is no directory ${quoted(directory)} under the Import Location, ${this.folder.root}.`);
  }

  /** Whether a file that stood at this path would be listed now. */
  selects(path: string): boolean {
    const below = this.below(posix.dirname(path));
    const isInPlace = below === '' || (this.collector.subDirectories && !below.startsWith('..'));
    return this.matches(posix.basename(path)) && (this.isManaged || isInPlace);
  }

  /** The way from the collector's directory to a path under the Import Location. */
  below(path: string): string {
    return posix.relative(`/${this.directory}`, `/${path}`);
  }

  /** By id, each standing for the given path. */
  async managedFiles(wanted: readonly { id: number; path: string }[]): Promise<Map<number, SourceFile>> {
    const paths = new Map(wanted.map(({ id, path }) => [id, path]));
    const found = paths.size > 0 ? await this.managed(sql`id = any (${idArray([...paths.keys()])})`) : [];
    return new Map(found.map((file) => [file.id, managedSource(this.store, file, paths.get(file.id))]));
  }

  private managed(condition: Sql): Promise<ManagedFile[]> {
    return this.db.rows(sql`select ${MANAGED_FILE_COLUMNS} from millrace.managed_file where ${condition} order by id`);
  }
}

/** The directory, and with a date in it the folder that holds those of all dates. */
function fixedStart(pieces: NonNullable<Ask['pieces']['directory']>): string[] {
  const [typed] = pieces;
  const holder = pieces.length > 1 && typeof typed === 'string' ? [directoryOf([typed.replace(/[^/\\]*$/, '')])] : [];
  return [directoryOf(pieces), ...holder];
}
