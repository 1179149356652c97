import { join } from 'node:path';
import { isProgram, onPath, ROOT } from './run.js';

/** Where the set-up puts what it takes from conda-forge. */
export const CONDA_PREFIX = join(ROOT, 'node_modules/.cache/conda');

/** Where packages put servers, which an ordinary user's PATH often lacks. */
const FOLDERS = ['/usr/sbin', '/usr/libexec', '/usr/local/sbin', '/opt/homebrew/sbin', join(CONDA_PREFIX, 'bin')];

/** The path of a server's program, such as `mariadbd` or `dovecot`, if it is installed. */
export function findServer(name) {
  return onPath(name) ?? FOLDERS.map((folder) => join(folder, name)).find(isProgram);
}
