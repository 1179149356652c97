import type { Command } from 'commander';
import { ROLE_NAMES } from '../../access/roles.js';
import { from } from './arguments.js';

const commands = (): Promise<typeof import('../commands/user.js')> => import('../commands/user.js');

export function addUserCommands(program: Command): void {
  const user = program.command('user').description('manage accounts');
  const forOne = (name: string, description: string): Command =>
    user.command(name).description(description).argument('<email>');
  forOne('add', 'add an account; the password is asked for, or read from standard input')
    .requiredOption('--first-name <name>', 'the first name')
    .option('--family-name <name>', 'the family name', '')
    .option('--role <role>', ROLE_NAMES.join(', '), 'Viewer')
    .option('--no-password', 'for a script, for single sign-on, or to set one through a link')
    .action(from(commands, 'addUser'));
  user.command('list').description('list the accounts').action(from(commands, 'listUsers'));
  forOne('set', 'change an account')
    .option('--groups <names...>', 'all the groups that it is to be in')
    .option('--enable', 'let it sign in again')
    .option('--disable', 'sign it out, and stop its password and its tokens')
    .action(from(commands, 'setUser'));
  forOne('link', 'print a one-time link to set its password').action(from(commands, 'printLink'));
  forOne('end-sessions', 'sign it out everywhere').action(from(commands, 'endSessions'));
  forOne('token', 'print a new API token')
    .requiredOption('--name <name>', 'what it is for')
    .option('--days <count>', 'for how long it works; left out, until it is revoked')
    .action(from(commands, 'printToken'));
  forOne('revoke', 'revoke its API tokens')
    .option('--name <name>', 'only those of this name')
    .action(from(commands, 'revokeTokens'));
  forOne('remove', 'delete an account; its audit entries stay').action(from(commands, 'removeUser'));
}
