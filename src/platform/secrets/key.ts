import { hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MIN_SECRET_KEY_LENGTH, type Settings } from '../settings.js';
import { UserError } from '../user-error.js';

const KEY_BYTES = 32;

export type KeySettings = Pick<Settings, 'dataDir' | 'secretKey'>;

/** The file holds what `MILLRACE_SECRET_KEY` would, so an installation can move from one to the other. */
export async function loadKey({ dataDir, secretKey }: KeySettings): Promise<Buffer> {
  const text = secretKey ?? (await keyInFile(keyFile({ dataDir })));
  return Buffer.from(hkdfSync('sha256', text, '', 'millrace secrets', KEY_BYTES));
}

export function keyFile({ dataDir }: Pick<Settings, 'dataDir'>): string {
  return join(dataDir, 'secret.key');
}

/** The key's text, for a backup. Undefined if none has been needed yet. */
export async function existingKey(settings: KeySettings): Promise<string | undefined> {
  return settings.secretKey ?? (existsSync(keyFile(settings)) ? keyInFile(keyFile(settings)) : undefined);
}

async function keyInFile(path: string): Promise<string> {
  const text = await readFile(path, 'utf8').catch(async (error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    await createKeyFile(path);
    return readFile(path, 'utf8');
  });
  if (text.trim().length >= MIN_SECRET_KEY_LENGTH) return text.trim();
  throw new UserError(`${path} is damaged. Restore it from a backup, or delete it and type the passwords again.`);
}

/** A link fails if the name is taken, so of two processes that start together, both use the first one's key. */
async function createKeyFile(path: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(draft, `${randomBytes(KEY_BYTES).toString('base64url')}\n`, { mode: 0o600, flush: true });
  try {
    await link(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    await rm(draft);
  }
}
