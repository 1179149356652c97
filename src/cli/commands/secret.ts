import { SecretFieldsService } from '../../model/secret-fields.service.js';
import { UserError } from '../../platform/user-error.js';
import { withApplication } from '../application.js';
import { readPassword } from '../password.js';
import { say } from '../terminal.js';

export async function setSecret(name: string, { type, remove }: { type?: string; remove?: true }): Promise<void> {
  const { password, repeatedPassword = password } = remove ? { password: '' } : await readPassword();
  if (password === '' && !remove) throw new UserError('No password was given. To remove the saved one, add --remove.');
  if (repeatedPassword !== password) throw new UserError('The two passwords differ.');
  await withApplication(async ({ services, context }) => {
    await services.get(SecretFieldsService).saveNamed(context, name, type, password);
    say(`${remove ? 'Removed' : 'Saved'} the password of ${name}.`);
  });
}
