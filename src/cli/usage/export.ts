import { InvalidArgumentError, Option, type Command } from 'commander';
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
    .option('--view <name>', 'write what the view shows: its columns, filters and order')
    .option('--filter <name>', 'apply one of the offered filters, in place of the Default Filter')
    .option('--prompt <label=text>', "answer a filter's prompt; repeat it for each", addAnswer)
    .option('--all', 'read every complete recordset')
    .option('--history', 'add superseded versions and DELETE markers')
    .addOption(new Option('--recordset <id>', 'read one recordset').argParser(positiveInteger).conflicts('all'))
    .addOption(
      new Option('--as-of <time>', 'the table as it stood then; a day stands for its end').conflicts('recordset'),
    )
    .action(from(() => import('../commands/export.js'), 'exportTable'));
}

function addAnswer(text: string, earlier: string[][] = []): string[][] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as Label=text.');
  return [...earlier, [text.slice(0, at), text.slice(at + 1)]];
}
