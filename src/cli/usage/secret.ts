import type { Command } from 'commander';
import { from } from './arguments.js';

export function addSecretCommands(program: Command): void {
  program
    .command('secret')
    .description('set the password of a datasource or a mail account; it is asked for, or read from standard input')
    .argument('<name>')
    .option('--type <type>', 'datasource or mail-account, where both have the name')
    .option('--remove', 'remove the saved password')
    .action(from(() => import('../commands/secret.js'), 'setSecret'));
}
