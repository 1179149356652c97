import { constants, type BigIntStats } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, realpath, rename, stat, unlink, utimes } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { joined, type Piece } from '../../engine/collecting/ask.js';
import { staysInside } from '../../platform/files/file-store.js';
import { fileSystemCause, liesWithin } from '../../platform/files/locations.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import type { SourceFile } from './source-file.js';

/** Hidden files, an office program's lock, and what a download or a transfer writes until it is done. */
const NOT_READY = /^\.|^~\$|\.(?:part|partial|filepart|crdownload|tmp)$|^(?:Thumbs\.db|desktop\.ini)$/i;

const STATS_AT_ONCE = 256;

/** A directory under the Import Location, with forward slashes. An expression's value is never more than one name. */
export function directoryOf(pieces: readonly Piece[] | undefined): string {
  const text = joined(pieces, (value) => value.replace(/[\p{Cc}/\\]|^\.|\.$/gu, '_')).trim();
  if (!staysInside(text)) throw outside(text);
  return text
    .split(/[/\\]/)
    .filter((part) => part !== '' && part !== '.')
    .join('/');
}

export interface Listing {
  readonly directory: string;
  readonly withSubDirectories: boolean;
  readonly skipped: readonly string[];
  matches(name: string): boolean;
  onOutside(path: string): void;
}

/** The Import Location. Nothing outside it is read or written, wherever a link in it leads. */
export class ImportFolder {
  private real: Promise<string> | undefined;

  constructor(readonly root: string) {}

  /** Null where the directory does not exist. */
  async list(listing: Listing): Promise<SourceFile[] | null> {
    if ((await this.resolve(listing.directory)) === undefined) return null;
    const files: SourceFile[] = [];
    const directories = [listing.directory];
    for (const directory of directories) {
      const entries = await readdir(join(this.root, directory), { withFileTypes: true }).catch(refuse(directory));
      const paths: string[] = [];
      for (const entry of (entries ?? []).filter(({ name }) => !NOT_READY.test(name))) {
        const path = posix.join(directory, entry.name);
        if (!entry.isDirectory() && listing.matches(entry.name)) paths.push(path);
        // A link to a directory is not followed, so the walk has an end.
        if (entry.isDirectory() && listing.withSubDirectories && !listing.skipped.includes(path))
          directories.push(path);
      }
      const found = (path: string): Promise<SourceFile | undefined> =>
        this.file(path).catch((error: unknown) =>
          error instanceof OutsideError ? void listing.onOutside(path) : Promise.reject(error as Error),
        );
      for (let at = 0; at < paths.length; at += STATS_AT_ONCE)
        files.push(
          ...(await Promise.all(paths.slice(at, at + STATS_AT_ONCE).map(found))).filter((file) => file !== undefined),
        );
    }
    return files.sort((a, b) => a.modifiedAt.getTime() - b.modifiedAt.getTime() || (a.path < b.path ? -1 : 1));
  }

  /** Undefined where there is no plain file. */
  async file(path: string): Promise<SourceFile | undefined> {
    const local = await this.resolve(path);
    const stats = (): Promise<BigIntStats | undefined> | undefined =>
      local === undefined ? undefined : lstat(local, { bigint: true }).catch(refuse(path));
    const found = await stats();
    if (local === undefined || !found?.isFile()) return undefined;
    const stamp = stampOf(found);
    return {
      path,
      stamp,
      size: Number(found.size),
      modifiedAt: found.mtime,
      changedAt: Number(found.ctimeMs),
      withLocalPath: (work) => work(local).catch((error: unknown) => refuse(path, true)(error) as never),
      hasChanged: async () => stampOf(await stats()) !== stamp,
    };
  }

  /** A path in the directory that no file has, nor any of `taken`. The directory is made if need be. */
  async freePath(wanted: string, taken: ReadonlySet<string>): Promise<string> {
    const { dir, name, ext } = posix.parse(wanted);
    await this.makeDirectory(dir);
    for (let copy = 1; ; copy++) {
      // A time, not a count, keeps the search short where a file of one name arrives every day.
      const path =
        copy === 1 ? wanted : posix.join(dir, `${name} (${copy === 2 ? timeStamp() : `${timeStamp()} ${copy}`})${ext}`);
      if (!taken.has(path) && !(await lstat(join(this.root, path)).catch(refuse(path)))) return path;
    }
  }

  /** Another process may have moved it first. */
  async move(path: string, target: string): Promise<void> {
    const [from, to] = [join(this.root, path), join(this.root, target)];
    const acrossDisks = async (error: NodeJS.ErrnoException): Promise<void> => {
      if (error.code !== 'EXDEV') throw error;
      const { atime, mtime } = await stat(from);
      await copyFile(from, to, constants.COPYFILE_EXCL);
      await utimes(to, atime, mtime);
      await unlink(from);
    };
    await rename(from, to).catch(acrossDisks).catch(refuse(path));
  }

  private async makeDirectory(directory: string): Promise<void> {
    if ((await this.resolve(directory)) !== undefined) return;
    if (directory !== '') await this.makeDirectory(posix.parse(directory).dir);
    await mkdir(join(this.root, directory), { recursive: directory === '' }).catch((error: unknown) =>
      (error as NodeJS.ErrnoException).code === 'EEXIST' ? undefined : refuse(directory, true)(error),
    );
  }

  /** Where the path really is, if anything is there. */
  private async resolve(path: string): Promise<string | undefined> {
    const real = await realpath(join(this.root, path)).catch(refuse(path));
    if (real === undefined) return undefined;
    if (!liesWithin(await (this.real ??= realpath(this.root)), real)) throw outside(path);
    return real;
  }
}

class OutsideError extends UserError {}

function outside(path: string): UserError {
  return new OutsideError(`${quoted(path)} leads outside the Import Location.`);
}

function stampOf(stats: BigIntStats | undefined): string {
  return `${stats?.size} ${stats?.mtimeNs} ${stats?.ctimeNs}`;
}

function timeStamp(): string {
  return new Date().toISOString().replace(/[-:]|\..*/g, '');
}

/** Puts the file system's refusal in the user's words. Unless it `mustExist`, an absent file gives undefined. */
function refuse(path: string, mustExist = false): (error: unknown) => undefined {
  return (error) => {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT' && !mustExist) return undefined;
    const cause = fileSystemCause(error);
    if (!cause) throw error;
    throw new UserError(`${quoted(path || '/')} under the Import Location cannot be used: ${cause}.`);
  };
}
