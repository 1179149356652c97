import type { Command } from 'commander';
import { from, positiveInteger } from './arguments.js';

export function addRecordsetsCommands(program: Command): void {
  program
    .command('recordsets')
    .description("list a table's recordsets, newest first")
    .argument('<table>')
    .option('--json', 'as JSON')
    .action(from(() => import('../commands/recordsets.js'), 'recordsets'));
  program
    .command('rollback')
    .description("roll back a table's newest recordsets")
    .argument('<table>')
    .requiredOption('--last <count>', 'how many', positiveInteger)
    .option('--dry-run', 'show what would go and change nothing')
    .action(from(() => import('../commands/recordsets.js'), 'rollback'));
}
