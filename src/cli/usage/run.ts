import type { Command } from 'commander';
import { from } from './arguments.js';

export function addRunCommands(program: Command): void {
  program
    .command('run')
    .description('run a table, after the tables that feed it')
    .argument('<table>')
    .option('--force', 'also run the upstream tables that are up to date')
    .option('--from <date>', 'rebuild its periods from this date, such as 2026-03-31')
    .action(from(() => import('../commands/run.js'), 'run'));
  program
    .command('eval')
    .description("print each expression's value as a line of JSON")
    .argument('<expression...>', 'put -- before one that starts with a minus sign')
    .action(from(() => import('../commands/eval.js'), 'evaluateAll'));
}
