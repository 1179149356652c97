import { Option, type Command } from 'commander';
import { from, positiveInteger } from './arguments.js';

export function addExportCommands(program: Command): void {
  program
    .command('export')
    .description("write a table's records")
    .argument('<table>')
    .addOption(
      new Option('--format <format>', 'csv, unless the output file ends in .json or .xlsx').choices([
        'csv',
        'json',
        'xlsx',
      ]),
    )
    .option('--output <file>', 'write to a file and not to standard output')
    .option('--all', 'read every complete recordset')
    .option('--history', 'add superseded versions and DELETE markers')
    .addOption(new Option('--recordset <id>', 'read one recordset').argParser(positiveInteger).conflicts('all'))
    .action(from(() => import('../commands/export.js'), 'exportTable'));
}
