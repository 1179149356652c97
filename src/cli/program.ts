import { Command } from 'commander';
import { addActionCommands } from './usage/action.js';
import { addBackupCommands } from './usage/backup.js';
import { addChangesCommands } from './usage/changes.js';
import { addCollectorCommands } from './usage/collectors.js';
import { addCompareCommands } from './usage/compare.js';
import { addExportCommands } from './usage/export.js';
import { addFilesCommands } from './usage/files.js';
import { addImportCommands } from './usage/import.js';
import { addModelCommands } from './usage/model.js';
import { addRecordsetsCommands } from './usage/recordsets.js';
import { addRunCommands } from './usage/run.js';
import { addSecretCommands } from './usage/secret.js';
import { addServerCommands } from './usage/server.js';
import { addTaskCommands } from './usage/task.js';
import { addTraceCommands } from './usage/trace.js';
import { addUserCommands } from './usage/user.js';

const SETTINGS_HELP = `
Settings, from the environment:
  DATABASE_URL         the PostgreSQL to use; unset, a private one in the data folder
  MILLRACE_DATA_DIR    the data folder (default: ./millrace-data)
  MILLRACE_SECRET_KEY  what passwords are encrypted with; unset, a key in the data folder
  HOST, PORT           where the portal listens (default: 127.0.0.1 and 3000)`;

export function createProgram(): Command {
  const program = new Command('millrace')
    .description('Load files, run tables, and audit or roll back anything.')
    .exitOverride()
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('after', SETTINGS_HELP);

  addServerCommands(program);
  addModelCommands(program);
  addImportCommands(program);
  addFilesCommands(program);
  addCollectorCommands(program);
  addRunCommands(program);
  addTaskCommands(program);
  addChangesCommands(program);
  addActionCommands(program);
  addExportCommands(program);
  addRecordsetsCommands(program);
  addCompareCommands(program);
  addTraceCommands(program);
  addSecretCommands(program);
  addUserCommands(program);
  addBackupCommands(program);
  return program;
}
