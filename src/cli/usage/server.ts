import type { Command } from 'commander';
import { from } from './arguments.js';

export function addServerCommands(program: Command): void {
  program
    .command('serve')
    .description('start the portal, with a worker')
    .option('--demo', 'load the demo if there are no tables yet')
    .action(from(() => import('../commands/serve.js'), 'serve'));
  program
    .command('worker')
    .description('start a worker alone')
    .action(from(() => import('../commands/worker.js'), 'work'));
  program
    .command('stop')
    .description('stop the private database')
    .option('--force', 'even while it is in use')
    .action(from(() => import('../commands/stop.js'), 'stop'));
}
