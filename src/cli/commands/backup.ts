import { existsSync } from 'node:fs';
import { makeBackup } from '../../backup/make-backup.js';
import { partsOf, type Manifest } from '../../backup/manifest.js';
import { requireEmptyFolder, restoreBackup, verifyBackup } from '../../backup/restore-backup.js';
import { withInstallation } from '../../backup/with-installation.js';
import { appliedMigrations } from '../../platform/database/migrate.js';
import { sizeInWords } from '../../platform/files/receive-file.js';
import { clusterIn } from '../../platform/postgres/cluster.js';
import { readSettings } from '../../platform/settings.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { withFile } from '../files.js';
import { interruption, say } from '../terminal.js';

const MOST_SHOWN = 20;

export async function backUp(folder: string): Promise<void> {
  const settings = readSettings();
  // A scheduled command that starts in the wrong folder must not back up a new, empty installation.
  const nothing = new UserError('There is no installation to back up. Check MILLRACE_DATA_DIR and DATABASE_URL.');
  if (!settings.databaseUrl && !existsSync(clusterIn(settings.dataDir).directory)) throw nothing;
  const manifest = await withInstallation(settings, async (installation) => {
    if ((await appliedMigrations(installation.db)).length === 0) throw nothing;
    return interruptibly((signal) => withFile('write', folder, () => makeBackup(installation, folder, { signal })));
  });
  say(`Backed up ${contents(manifest)} into ${folder}.`);
  const { problems } = manifest;
  if (problems.length > 0) {
    const message = `The backup can be restored, but the installation has ${counted(problems.length, 'problem')}.`;
    throw new UserError(message, problems.slice(0, MOST_SHOWN));
  }
}

export function restore(folder: string, { check, resume }: { check?: true; resume?: true }): Promise<void> {
  return interruptibly(async (signal) => {
    const backup = await withFile('read', folder, () => verifyBackup(folder, signal));
    const described = `${contents(backup.manifest)}, as of ${backup.manifest.time}`;
    if (check) return say(`The backup is whole: ${described}.`);
    const settings = readSettings();
    const notes = await withFile('write', settings.dataDir, async () => {
      await requireEmptyFolder(settings, backup);
      return withInstallation(settings, (installation) => restoreBackup(installation, backup, { resume, signal }));
    });
    say([`Restored ${described}.`, ...notes].join('\n  '));
  });
}

async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const signal = interruption();
  try {
    return await work(signal);
  } catch (error) {
    throw signal.aborted ? new UserError('Cancelled. Nothing unfinished was kept.') : error;
  }
}

function contents(manifest: Manifest): string {
  const size = sizeInWords(partsOf(manifest).reduce((total, part) => total + part.size, 0));
  return `the database and ${counted(manifest.files?.length ?? 0, 'file')} (${size})`;
}
