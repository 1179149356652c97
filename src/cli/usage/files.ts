import { InvalidArgumentError, type Command } from 'commander';
import { from } from './arguments.js';

export function addFilesCommands(program: Command): void {
  program
    .command('upload')
    .description("add files to a file table, as one manual change, and print each one's UID, Folder Id and Url")
    .argument('<files...>')
    .requiredOption('--table <name>', 'the file table')
    .option('--folder <id>', 'add them to this Folder Id and not to a new one', wholeNumber)
    .option('--label <text>', 'their Label')
    .action(from(() => import('../commands/files.js'), 'uploadFiles'));
  program
    .command('download')
    .description('write one file of a file table')
    .argument('<table>')
    .argument('<uid>', "the file's UID", wholeNumber)
    .option('--output <file>', 'write to a file and not to standard output')
    .action(from(() => import('../commands/files.js'), 'downloadFile'));
}

function wholeNumber(text: string): string {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return text;
}
