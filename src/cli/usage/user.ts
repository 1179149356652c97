import type { Command } from 'commander';
import { ROLE_NAMES } from '../../access/roles.js';
import { from } from './arguments.js';

export function addUserCommands(program: Command): void {
  program
    .command('user')
    .description('manage accounts')
    .command('add')
    .description('add an account; the password is asked for, or read from standard input')
    .argument('<email>')
    .requiredOption('--first-name <name>', 'the first name')
    .option('--family-name <name>', 'the family name', '')
    .option('--role <role>', ROLE_NAMES.join(', '), 'Viewer')
    .action(from(() => import('../commands/user.js'), 'addUser'));
}
