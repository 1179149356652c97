import { Option, type Command } from 'commander';
import { from } from './arguments.js';

const collected = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export function addImportCommands(program: Command): void {
  program
    .command('import')
    .description('load a CSV, Excel, JSON, XML or fixed-width file as one recordset')
    .argument('<file>')
    .requiredOption('--table <name>', 'the table to load into; it is created if there is none')
    .option('--append', 'add to the records, in a table whose Default Data Range is All')
    .option('--key <attribute>', 'update the records by this attribute; repeat it for a key of several', collected)
    .option('--force', 'add content that has been added before, or load into a computed table')
    .option('--rejected <file>', 'load the good rows, and write any others to this file')
    .option('--date-format <pattern>', 'how dates are written, such as dd/MM/yyyy')
    .addOption(new Option('--decimal <mark>', 'the decimal mark').choices(['.', ',']))
    .option('--encoding <name>', "the file's encoding, such as windows-1252")
    .option('--time-zone <name>', "of times without an offset; otherwise the system's")
    .option('--sheet <name>', "the workbook's sheet")
    .option('--entry <name>', 'the file to read, in an archive of several')
    .option('--record-path <path>', 'where the records are in JSON or XML')
    .option('--widths <list>', 'the widths of fixed-width columns, such as 10,8,25')
    .option('--header-row <line>', "the header's line, or 0 if there is none")
    .option('--footer-rows <count>', 'how many of the last rows are not records')
    .option('--column <header=attribute>', 'give a column another name, or with none leave it out', collected)
    .option('--forget', "drop the choices that were kept from the table's earlier files")
    .action(from(() => import('../commands/import.js'), 'importFile'));
}
