#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { CommanderError } from 'commander';
import { UserError } from '../platform/user-error.js';
import { createProgram } from './program.js';
import { say } from './terminal.js';

// With much memory V8 lets the heap grow to four times what is live, which takes a long job past 300 MB. A command that
// only streams a file keeps little alive, and with as little room as the others would collect all the time.
const holdsMuch = ['serve', 'worker', 'run', 'task'].includes(process.argv[2] ?? '');
setFlagsFromString(`--heap-growing-percent=${holdsMuch ? 70 : 200}`);

const [REFUSED, WRONG_USAGE] = [1, 2];

function report(error: unknown): number {
  // Commander has already written the help or the mistake.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  if (error instanceof UserError) {
    say([error.message, ...error.details].join('\n  '));
  } else {
    const fault = error instanceof Error ? error : new Error(String(error));
    say(process.env.MILLRACE_DEBUG ? (fault.stack ?? '') : `Something went wrong in Millrace: ${fault.message}`);
  }
  return REFUSED;
}

// As in `millrace export T | head`: the reader has all that it wants.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : report(error)));

async function explainLoss(error: unknown): Promise<never> {
  if (error instanceof CommanderError || error instanceof UserError || process.env.MILLRACE_DEBUG) throw error;
  const { isDatabaseAway } = await import('../platform/database/away.js');
  if (!isDatabaseAway(error)) throw error;
  throw new UserError("Millrace has lost its database. Once that is back, check whether the command's work was saved.");
}

process.exitCode = await createProgram()
  .parseAsync()
  .catch(explainLoss)
  .then(() => 0, report);
