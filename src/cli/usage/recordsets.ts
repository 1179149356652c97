import { Option, type Command } from 'commander';
import { from, positiveInteger } from './arguments.js';

const CHOICES = ['last', 'toRun', 'after', 'all', 'recordset', 'revertTo', 'run'];

export function addRecordsetsCommands(program: Command): void {
  program
    .command('recordsets')
    .description("list a table's recordsets, newest first")
    .argument('<table>')
    .option('--json', 'as JSON')
    .option('--deleted', 'also those whose records have been deleted')
    .action(from(() => import('../commands/recordsets.js'), 'recordsets'));
  addRollback(program);
  program
    .command('restore')
    .description('undo the latest rollback that touched a table')
    .argument('<table>')
    .option('--dry-run', 'show what would come back and change nothing')
    .action(from(() => import('../commands/rollback.js'), 'restore'));
  for (const name of ['copy', 'move'] as const) {
    program
      .command(name)
      .description(`${name} a run's or an import's recordset to another table`)
      .argument('<table>')
      .requiredOption('--recordset <id>', 'which one', positiveInteger)
      .requiredOption('--to <table>', 'where to')
      .option('--dry-run', 'say whether it fits and change nothing')
      .action(from(() => import('../commands/recordsets.js'), name));
  }
  program
    .command('prune')
    .description("apply a table's retention settings")
    .argument('<table>')
    .option('--dry-run', 'show what would be deleted and change nothing')
    .action(from(() => import('../commands/retention.js'), 'prune'));
  program
    .command('purge')
    .description('delete expired rolled-back data, old logs and unreferenced files')
    .action(from(() => import('../commands/retention.js'), 'purge'));
}

function addRollback(program: Command): void {
  const choice = (flags: string, description: string): Option => {
    const option = new Option(flags, description);
    return option.conflicts(CHOICES.filter((name) => name !== option.attributeName()));
  };
  program
    .command('rollback')
    .description("roll back some of a table's recordsets, or a whole run")
    .argument('[table]')
    .addOption(choice('--last <count>', 'the newest, of any kind').argParser(positiveInteger))
    .addOption(choice('--to-run <id>', 'back to and including that run').argParser(positiveInteger))
    .addOption(choice('--after <date>', 'those whose From Date is after it'))
    .addOption(choice('--all', 'all of them'))
    .addOption(choice('--recordset <id>', 'that one').argParser(positiveInteger))
    .addOption(choice('--revert-to <id>', 'all that are later than that recordset').argParser(positiveInteger))
    .addOption(choice('--run <id>', 'with no table: that run, in every table that it wrote').argParser(positiveInteger))
    .option('--downstream', 'also what was built from them')
    .option('--dry-run', 'show what would go and change nothing')
    .hook('preAction', (command) => {
      const [table] = command.args;
      const given = CHOICES.find((name) => command.getOptionValue(name) !== undefined);
      if (!given)
        command.error('error: give one of --last, --to-run, --after, --all, --recordset, --revert-to and --run');
      if (given === 'run' && table !== undefined)
        command.error('error: --run takes no table; for one table, use --to-run');
      if (given !== 'run' && table === undefined) command.error("error: missing required argument 'table'");
    })
    .action(from(() => import('../commands/rollback.js'), 'rollback'));
}
