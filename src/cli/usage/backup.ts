import type { Command } from 'commander';
import { from } from './arguments.js';

const commands = (): Promise<typeof import('../commands/backup.js')> => import('../commands/backup.js');

export function addBackupCommands(program: Command): void {
  program
    .command('backup')
    .description('copy the database, the files and the key into a new folder, while Millrace is in use')
    .argument('<folder>')
    .action(from(commands, 'backUp'));
  program
    .command('restore-backup')
    .description('restore a backup into an empty database and data folder')
    .argument('<folder>')
    .option('--check', 'only check that the backup is whole')
    .option('--resume', 'go on with its queued work, due exports and schedules, as after a move')
    .action(from(commands, 'restore'));
}
