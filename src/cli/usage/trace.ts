import { Option, type Command } from 'commander';
import { from, positiveInteger } from './arguments.js';
import { pairs } from './changes.js';

export function addTraceCommands(program: Command): void {
  program
    .command('trace')
    .description("follow a record back through its inputs, to files' lines and people's changes")
    .argument('<table>')
    .addOption(pairs('--where', 'a value that the record must have'))
    .option('--attribute <name>', 'also show its expression, with the values that went in')
    .option('--recordset <id>', 'look for the record in this recordset', positiveInteger)
    .addOption(new Option('--all', 'look for the record in every recordset').conflicts('recordset'))
    .option('--depth <steps>', 'stop after so many steps', positiveInteger)
    .option('--limit <records>', 'list so many records of each pipe (default: 20, or 100000 as JSON)', positiveInteger)
    .option('--json', 'as JSON')
    .action(from(() => import('../commands/trace.js'), 'trace'));
}
