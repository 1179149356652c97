import { join } from 'node:path';
import { isProgram, onPath } from './run.js';

/** Where packages put servers, which an ordinary user's PATH often lacks. */
const FOLDERS = ['/usr/sbin', '/usr/libexec', '/usr/local/sbin', '/opt/homebrew/sbin'];

/** The path of a server's program, such as `mariadbd` or `dovecot`, if it is installed. */
export function findServer(name) {
  return onPath(name) ?? FOLDERS.map((folder) => join(folder, name)).find(isProgram);
}
