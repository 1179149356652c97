import type { NewUser } from '../../access/new-user.js';
import { UsersService } from '../../access/users.service.js';
import { withApplication } from '../application.js';
import { readPassword } from '../password.js';
import { say } from '../terminal.js';

export async function addUser(email: string, details: Omit<NewUser, 'email' | 'password'>): Promise<void> {
  const user = { ...details, email, ...(await readPassword()) };
  await withApplication(async ({ services, context }) => {
    await services.get(UsersService).add(context, user);
    say(`Added ${email} as ${details.role}.`);
  });
}
