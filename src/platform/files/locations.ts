import { isAbsolute, relative, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';

const CAUSES: Partial<Record<string, string>> = {
  EACCES: 'Millrace has no permission',
  EPERM: 'Millrace has no permission',
  EROFS: 'its disk is read-only',
  ENOSPC: 'the disk is full',
  ENOTDIR: 'it is not a directory',
  ELOOP: 'its links go round in a circle',
  ENAMETOOLONG: 'its name is too long',
  ENOENT: 'it has gone',
};

/** Give both as `realpath` does, or a link could lead outside. */
export function liesWithin(location: string, path: string): boolean {
  const way = relative(location, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

/** Why the file system refused, in the user's words. Undefined for any other error. */
export function fileSystemCause(error: unknown): string | undefined {
  const { code = '', errno = 0, syscall } = error as NodeJS.ErrnoException;
  return syscall && (CAUSES[code] ?? getSystemErrorMap().get(errno)?.[1] ?? code);
}
