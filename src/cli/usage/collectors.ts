import { Option, type Command } from 'commander';
import { from } from './arguments.js';

export function addCollectorCommands(program: Command): void {
  const commands = (): Promise<typeof import('../commands/collectors.js')> => import('../commands/collectors.js');
  program
    .command('add-files')
    .description('add managed files, for the File Collectors that have the tag')
    .argument('<files...>')
    .requiredOption('--tag <tag>', 'their tag')
    .action(from(commands, 'addFiles'));
  program
    .command('preview')
    .description("print a collector's first records as JSON, and change nothing unless asked")
    .argument('<collector>')
    .option('--with <name=value...>', 'a value for _fromDate, _toDate, _keyList or an expression that needs a record')
    .option('--make-table <name>', 'make a table that reads it, and its attributes if it has none')
    .action(from(commands, 'previewCollector'));
  program
    .command('ledger')
    .description(
      "list a File Collector's files, newest first, or decide about those that are held, failed or duplicates",
    )
    .argument('<collector>')
    .option('--json', 'as JSON')
    .addOption(
      new Option('--again [ids...]', 'have these read again; with no id, all that are held').conflicts([
        'reject',
        'replace',
      ]),
    )
    .addOption(new Option('--reject [ids...]', 'never read these; with no id, all that are held').conflicts('replace'))
    .option('--replace <id=file>', 'have this file read instead')
    .action(from(commands, 'ledger'));
}
