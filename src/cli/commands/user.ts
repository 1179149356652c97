import { text } from 'node:stream/consumers';
import password from '@inquirer/password';
import type { NewUser } from '../../access/new-user.js';
import { UsersService } from '../../access/users.service.js';
import { withApplication } from '../application.js';
import { say } from '../terminal.js';

export async function addUser(email: string, details: Omit<NewUser, 'email' | 'password'>): Promise<void> {
  const user = { ...details, email, ...(await readPassword()) };
  await withApplication(async ({ services, context }) => {
    await services.get(UsersService).add(context, user);
    say(`Added ${email} as ${details.role}.`);
  });
}

/** Never an option: other users of the machine can read a command's arguments. */
async function readPassword(): Promise<Pick<NewUser, 'password' | 'repeatedPassword'>> {
  if (!process.stdin.isTTY) return { password: (await text(process.stdin)).replace(/\r?\n$/, '') };
  const ask = (message: string): Promise<string> => password({ message }, { output: process.stderr });
  return { password: await ask('Password:'), repeatedPassword: await ask('Repeat password:') };
}
