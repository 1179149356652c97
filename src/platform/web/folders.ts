import { readdirSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Counted from this file's place in dist/. */
const PROJECT_FOLDER = fileURLToPath(new URL('../../../../', import.meta.url));

export const DOCS_FOLDER = join(PROJECT_FOLDER, 'docs');
export const PUBLIC_FOLDER = join(PROJECT_FOLDER, 'public');
export const VIEWS_FOLDER = join(PROJECT_FOLDER, 'views');

export function packageFile(specifier: string): string {
  return createRequire(import.meta.url).resolve(specifier);
}

export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile())
    .sort();
}
