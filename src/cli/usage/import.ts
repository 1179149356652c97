import { Option, type Command } from 'commander';
import { from } from './arguments.js';

export function addImportCommands(program: Command): void {
  program
    .command('import')
    .description('load a CSV file as one recordset')
    .argument('<file>')
    .requiredOption('--table <name>', 'the table to load into; it is created if there is none')
    .option('--append', 'add to the records, in a table whose Default Data Range is All')
    .option('--date-format <pattern>', 'how dates are written, such as dd/MM/yyyy')
    .addOption(new Option('--decimal <mark>', 'the decimal mark').choices(['.', ',']))
    .option('--encoding <name>', "the file's encoding, such as windows-1252")
    .action(from(() => import('../commands/import.js'), 'importFile'));
}
