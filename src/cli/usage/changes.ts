import { InvalidArgumentError, Option, type Command } from 'commander';
import { from } from './arguments.js';

export function addChangesCommands(program: Command): void {
  const add = (name: 'insert' | 'update' | 'delete', description: string, ...options: Option[]): void => {
    const command = program.command(name).description(description).argument('<table>');
    for (const option of options) command.addOption(option);
    command
      .option('--note <text>', "why, for the record's History and the audit log")
      .action(from(() => import('../commands/changes.js'), `${name}Records`));
  };
  const set = (): Option => pairs('--set', 'a value to give; with none after the =, it is emptied');
  const where = (): Option => pairs('--where', 'a value that the records must have');
  add('insert', 'add one record, as a manual change', set());
  add('update', 'change the records that match, as one manual change', where(), set());
  add('delete', 'delete the records that match, as one manual change', where());
}

export function pairs(flag: string, description: string): Option {
  return new Option(`${flag} <attribute=value>`, `${description}; repeat it for each attribute`)
    .makeOptionMandatory()
    .argParser((text, earlier: string[] | undefined) => {
      if (text.indexOf('=') < 1) throw new InvalidArgumentError('Write it as Attribute=value.');
      return [...(earlier ?? []), text];
    });
}
