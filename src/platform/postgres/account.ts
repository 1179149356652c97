import { execFile } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { UserError } from '../user-error.js';

const run = promisify(execFile);

/** Whom PostgreSQL's programs run as. Undefined is the user who runs Millrace. */
export type Account = { readonly uid: number; readonly gid: number } | undefined;

/** PostgreSQL refuses to run as root, so root borrows an account without privileges. */
export async function serverAccount(): Promise<Account> {
  if (process.geteuid?.() !== 0) return undefined;
  if (process.platform !== 'linux') {
    throw new UserError('The private database runs under root on Linux only. Use your own account, or DATABASE_URL.');
  }
  const account = (await lookUp('postgres')) ?? (await lookUp('nobody'));
  if (!account) throw new UserError('Under root, the private database needs an account named postgres or nobody.');
  return account;
}

/** A cluster keeps the account that it has. One that root copied, and so now owns, is handed back. */
export async function clusterAccount(directory: string): Promise<Account> {
  const fallback = await serverAccount();
  if (!fallback) return undefined;
  const { uid, gid } = await stat(directory);
  if (uid !== 0) return { uid, gid };
  await run('chown', ['-R', `${fallback.uid}:${fallback.gid}`, directory]);
  return fallback;
}

async function lookUp(name: string): Promise<Account> {
  try {
    const [uid, gid] = await Promise.all([run('id', ['-u', name]), run('id', ['-g', name])]);
    return { uid: Number(uid.stdout), gid: Number(gid.stdout) };
  } catch {
    return undefined;
  }
}
