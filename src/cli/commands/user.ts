import { text } from 'node:stream/consumers';
import password from '@inquirer/password';
import type { NewUser } from '../../access/new-user.js';
import { UsersService } from '../../access/users.service.js';
import { withApplication } from '../application.js';
import { say } from '../terminal.js';

export async function addUser(email: string, details: Omit<NewUser, 'email' | 'password'>): Promise<void> {
  const user = { ...details, email, password: await readPassword() };
  await withApplication(async ({ services, context }) => {
    await services.get(UsersService).add(context, user);
    say(`Added ${email} as ${details.role}.`);
  });
}

/** Never an option: other users of the machine can read a command's arguments. */
async function readPassword(): Promise<string> {
  if (process.stdin.isTTY) return password({ message: 'Password:' }, { output: process.stderr });
  return (await text(process.stdin)).replace(/\r?\n$/, '');
}
