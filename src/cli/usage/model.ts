import type { Command } from 'commander';
import { from } from './arguments.js';

export function addModelCommands(program: Command): void {
  program
    .command('apply')
    .description("create or update a model file's tables and publish them, all or nothing")
    .argument('<file>', 'a model file, in YAML or JSON')
    .option('--dry-run', 'print the plan and change nothing')
    .option('--allow-data-loss', 'also make changes that lose stored values, which are kept for a restore')
    .action(from(() => import('../commands/model.js'), 'apply'));
  program
    .command('dump')
    .description('print the model file')
    .action(from(() => import('../commands/model.js'), 'dump'));
  program
    .command('schema')
    .description("print the model file's JSON Schema, for an editor to check and complete it")
    .action(from(() => import('../commands/schema.js'), 'schema'));
  program
    .command('config')
    .description('print the System Configuration, or print or set one of its settings')
    .argument('[key]', 'a setting, such as timeZone')
    .argument('[value]', 'its new value; "" puts back the default')
    .action(from(() => import('../commands/config.js'), 'config'));
}
