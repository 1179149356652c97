import type { Command } from 'commander';
import { from } from './arguments.js';
import { pairs } from './changes.js';

export function addActionCommands(program: Command): void {
  program
    .command('action')
    .description("run one of a table's actions")
    .argument('<table>')
    .argument('<action>')
    .addOption(pairs('--where', 'act on the records that have this value').makeOptionMandatory(false))
    .option('--all', 'act on all the records')
    .option('--view <name>', "choose among this view's records")
    .addOption(pairs('--input', "an answer to the action's Input Form").makeOptionMandatory(false))
    .option('--file <path...>', 'files to upload')
    .option('--key <text>', 'a name for this request, so that repeating it does nothing')
    .action(from(() => import('../commands/action.js'), 'runAction'));
}
