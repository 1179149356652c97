import { Option, type Command } from 'commander';
import { from } from './arguments.js';

export function addCompareCommands(program: Command): void {
  const collect = (name: string, earlier: string[] = []): string[] => [...earlier, name];
  program
    .command('compare')
    .description('say what was added, removed and changed between two recordsets or moments')
    .argument('<table>')
    .option('--key <attribute>', 'what identifies a record, if not the primary key; repeat it for each', collect)
    .option('--ignore <attribute>', 'one whose changes do not count; repeat it for each', collect)
    .option('--from <id or time>', 'a recordset or a moment; unless given, what came before --to')
    .option('--to <id or time>', 'a recordset, a moment or "now"; unless given, the latest')
    .addOption(new Option('--json', 'write every difference as JSON, and no summary').conflicts('format'))
    .addOption(new Option('--format <format>', 'write every difference so').choices(['csv', 'json', 'xlsx']))
    .option('--output <file>', 'write every difference to a file: CSV, unless it ends in .json or .xlsx')
    .action(from(() => import('../commands/compare.js'), 'compare'));
}
