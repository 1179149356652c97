import type { Command } from 'commander';
import { from } from './arguments.js';

export function addTaskCommands(program: Command): void {
  program
    .command('task')
    .description('run a task plan or, with none named, list them')
    .argument('[plan]')
    .option('--clear', 'clear Suspended instead of running it')
    .hook('preAction', (command) => {
      if (command.opts().clear && command.args.length === 0) command.error('error: --clear needs a plan');
    })
    .action(from(() => import('../commands/task.js'), 'task'));
}
