import { Command, InvalidArgumentError, Option } from 'commander';
import { ROLE_NAMES } from '../access/roles.js';

const SETTINGS_HELP = `
Settings, from the environment:
  DATABASE_URL       the PostgreSQL to use; unset, a private one in the data folder
  MILLRACE_DATA_DIR  the data folder (default: ./millrace-data)
  HOST, PORT         where the portal listens (default: 127.0.0.1 and 3000)`;

/** A command's code is loaded only when it runs, so that help is instant and no command pays for the portal's. */
function from<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...values: never[]) => Promise<void>>>,
  name: Name,
): (...values: unknown[]) => Promise<void> {
  return async (...values) => (await load())[name](...(values as never[]));
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

export function createProgram(): Command {
  const program = new Command('millrace')
    .description('Load files, run tables, and audit or roll back anything.')
    .exitOverride()
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('after', SETTINGS_HELP);

  program
    .command('serve')
    .description('start the portal, with a worker')
    .option('--demo', 'load the demo if there are no tables yet')
    .action(from(() => import('./commands/serve.js'), 'serve'));
  program
    .command('worker')
    .description('start a worker alone')
    .action(from(() => import('./commands/worker.js'), 'work'));
  program
    .command('apply')
    .description("create or update a model file's tables and publish them, all or nothing")
    .argument('<file>', 'a model file, in YAML or JSON')
    .option('--dry-run', 'print the plan and change nothing')
    .action(from(() => import('./commands/model.js'), 'apply'));
  program
    .command('dump')
    .description('print the model file')
    .action(from(() => import('./commands/model.js'), 'dump'));
  program
    .command('import')
    .description('load a CSV file as one recordset')
    .argument('<file>')
    .requiredOption('--table <name>', 'the table to load into; it is created if there is none')
    .option('--append', 'add to the records, in a table whose Default Data Range is All')
    .option('--date-format <pattern>', 'how dates are written, such as dd/MM/yyyy')
    .addOption(new Option('--decimal <mark>', 'the decimal mark').choices(['.', ',']))
    .option('--encoding <name>', "the file's encoding, such as windows-1252")
    .action(from(() => import('./commands/import.js'), 'importFile'));
  program
    .command('run')
    .description('run a table, after the tables that feed it')
    .argument('<table>')
    .option('--force', 'also run the upstream tables that are up to date')
    .action(from(() => import('./commands/run.js'), 'run'));
  program
    .command('export')
    .description("write a table's records")
    .argument('<table>')
    .addOption(new Option('--format <format>', 'csv, unless the output file ends in .json').choices(['csv', 'json']))
    .option('--output <file>', 'write to a file and not to standard output')
    .option('--all', 'read every complete recordset')
    .addOption(new Option('--recordset <id>', 'read one recordset').argParser(positiveInteger).conflicts('all'))
    .action(from(() => import('./commands/export.js'), 'exportTable'));
  program
    .command('recordsets')
    .description("list a table's recordsets, newest first")
    .argument('<table>')
    .option('--json', 'as JSON')
    .action(from(() => import('./commands/recordsets.js'), 'recordsets'));
  program
    .command('rollback')
    .description("roll back a table's newest recordsets")
    .argument('<table>')
    .requiredOption('--last <count>', 'how many', positiveInteger)
    .option('--dry-run', 'show what would go and change nothing')
    .action(from(() => import('./commands/recordsets.js'), 'rollback'));
  program
    .command('eval')
    .description("print each expression's value as a line of JSON")
    .argument('<expression...>', 'put -- before one that starts with a minus sign')
    .action(from(() => import('./commands/eval.js'), 'evaluateAll'));
  program
    .command('user')
    .description('manage accounts')
    .command('add')
    .description('add an account; the password is asked for, or read from standard input')
    .argument('<email>')
    .requiredOption('--first-name <name>', 'the first name')
    .option('--family-name <name>', 'the family name', '')
    .option('--role <role>', ROLE_NAMES.join(', '), 'Viewer')
    .action(from(() => import('./commands/user.js'), 'addUser'));
  program
    .command('stop')
    .description('stop the private database')
    .option('--force', 'even while it is in use')
    .action(from(() => import('./commands/stop.js'), 'stop'));
  return program;
}
